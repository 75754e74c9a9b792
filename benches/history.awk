# Writes `days` days of a cluster's history into a folder for each day: a snapshot of a two-level
# fat tree with modules' readings, a job's output, and bundles from the job's 9 hosts. Each day
# another host's cable counts errors and fails the job.
# Usage: awk -v days=30 -v hosts=512 -f history.awk, with a multiple of 32 hosts.
function say(text) { gsub(/'/, "\"", text); print "{\"ibwhy\":1," text "}" > file }
function start(name) { close(file); file = date "/" name }
function guid(node) { return sprintf("'0x0002c903%08x'", node * 16) }
function name(host) { return sprintf("gpu%04d", host) }
function address(host) { return "10.0." int(host / 250) "." host % 250 + 1 }

# Nodes are numbered from 1: the hosts, the leaves, the spines. The number is also the LID.
function leaf(number) { return hosts + 1 + number }
function spine(number) { return hosts + leaves + 1 + number }

function port(number, node, peer, peer_port, errors,    cable) {
    cable = node < peer ? node * 100 + number : peer * 100 + peer_port
    return sprintf("[%d,{%s'peer':{'node':%s,'port':%d},'state':'active','rate':'4xHDR',", number,
            node <= hosts ? "'guid':" guid(node) ",'lid':" node "," : "", guid(peer), peer_port) \
        sprintf("'counters':{'PortXmitWait':%d%s},", day * 977 + cable, errors ? ",'SymbolErrorCounter':" errors : "") \
        sprintf("'quality':{'raw_ber':%de-12,'module':{'serial_number':'MT%08d'}}}]", 1 + (day + cable) % 3, cable)
}

function write_node(node, kind, description, ports) {
    if (kind == "switch") ports = "[0,{'lid':" node "}]" ports
    say("'node':{'guid':" guid(node) ",'node':{'kind':'" kind "','description':'" description "','ports':[" ports "]}}")
}

function write_snapshot(    host, l, s, ports) {
    start("fabric.snapshot")
    say("'begin':{'of':'the subnet','kind':'snapshot'}")
    say("'fabric':{'taken':'" date "T06:00:00Z','is_whole':true}")
    for (host = 0; host < hosts; host++)
        write_node(host + 1, "adapter", name(host) " mlx5_0", port(1, host + 1, leaf(int(host / 32)), host % 32 + 1))
    for (l = 0; l < leaves; l++) {
        ports = ""
        for (host = 0; host < 32; host++) ports = ports "," port(host + 1, leaf(l), l * 32 + host + 1, 1, damage[l * 32 + host])
        for (s = 0; s < 32; s++) ports = ports "," port(s + 33, leaf(l), spine(s), l + 1)
        write_node(leaf(l), "switch", "leaf" l, ports)
    }
    for (s = 0; s < 32; s++) {
        ports = ""
        for (l = 0; l < leaves; l++) ports = ports "," port(l + 1, spine(s), leaf(l), s + 33)
        write_node(spine(s), "switch", "spine" s, ports)
    }
    say("'end':{}")
}

function write_bundle(host) {
    start(name(host) ".bundle")
    say("'begin':{'of':'" name(host) "','kind':'bundle'}")
    say("'host':{'name':'" name(host) "','taken':'" date "T06:00:00Z','is_whole':true,'addresses':['" address(host) "']}")
    say("'device':{'name':'mlx5_0','family':'mlx5','firmware':'20.39.1002','ports':[{'port':1,'state':'active'," \
        "'rate':200.0,'link_layer':'infiniband','lid':" host + 1 ",'guid':" guid(host + 1) "," \
        "'counters':{'link_downed':0,'port_xmit_data':" day * 1000003 + host ",'symbol_error':0}}]}")
    say("'end':{}")
}

function member(broken, number) { return (broken + number * 29) % hosts }

function write_job(broken,    peer) {
    start("job.out")
    for (peer = 1; peer <= 8; peer++)
        printf "[%s 03:15:02] %s:1:2 [0] transport/net_ib.cc:1295 NCCL WARN NET/IB : Got completion from peer %s<41002> " \
            "with error 12, opcode 0, len 0, vendor err 129 (Recv)\n", date, name(member(broken, peer)), address(broken) > file
}

BEGIN {
    leaves = hosts / 32
    for (day = 0; day < days; day++) {
        # Every month has 28 days.
        date = sprintf("%d-%02d-%02d", 2025 + day / 336, 1 + day / 28 % 12, 1 + day % 28)
        system("mkdir " date)
        broken = day * 37 % hosts
        damage[broken] += 500
        write_snapshot()
        for (peer = 0; peer <= 8; peer++) write_bundle(member(broken, peer))
        write_job(broken)
    }
}
