# Writes two readings of a rail-optimised RoCE fabric into before/ and after/: SONiC switches with
# 64 ports down and 64 up, and hosts with 8 rails. One link corrupts frames.
# Usage: awk -v hosts=4096 -f roce.awk, with a multiple of 64.
function say(text) { print text > file }
function run(command) { say(prompt " " command) }
function port(number) { return "Ethernet" 4 * number }
function host(number) { return sprintf("gpu%05d", number) }
function packets(id) { return sprintf("%.0f", (900 + later) * 2e9 + id * 1009) }

function start(name, user) {
    if (file) close(file)
    file = (later ? "after/" : "before/") name ".txt"
    prompt = user "@" name ":~$"
    run("date")
    say("Tue Mar  3 10:" later "0:00 UTC 2026")
}

# The arrays `far` and `far_port` have its neighbours.
function write_switch(name, count,    n, way) {
    start(name, "admin")
    run("show lldp table")
    say("LocalPort    RemoteDevice    RemotePortID    Capability    RemotePortDescr")
    for (n = 0; n < count; n++) say(sprintf("%-13s%-16s%-16sBR", port(n), far[n], far_port[n]))
    run("show interfaces status")
    say("  Interface            Lanes    Speed    MTU    FEC    Alias    Oper    Admin")
    for (n = 0; n < count; n++)
        say(sprintf("%11s%17s     400G   9100     rs%9s      up       up", port(n), 4 * n "," 4 * n + 1, "etp" n + 1))
    run("show interfaces counters")
    say("      IFACE    STATE          RX_OK    RX_ERR    RX_DRP    RX_OVR          TX_OK    TX_ERR    TX_DRP")
    for (n = 0; n < count; n++)
        say(sprintf("%11s        U%15s%10d         0         0%15s         0         0", port(n), packets(n), damage(name, n), packets(n + 1)))
    run("show interfaces counters fec-stats")
    say("      IFACE    STATE    FEC_CORR    FEC_UNCORR    FEC_SYMBOL_ERR")
    for (n = 0; n < count; n++)
        say(sprintf("%11s        U%12d%14d%18d", port(n), (900 + later) * n, damage(name, n), (900 + later) * n))
    run("show pfc counters")
    for (way = 0; way < 2; way++) {
        say("    Port " (way ? "Tx" : "Rx") "    PFC0    PFC1    PFC2      PFC3    PFC4    PFC5    PFC6    PFC7")
        for (n = 0; n < count; n++)
            say(sprintf("%11s       0       0       0%10d       0       0       0       0", port(n), (900 + later) * 77 * n))
    }
    run("show pfc priority")
    say("Interface    Lossless priorities")
    for (n = 0; n < count; n++) say(sprintf("%-13s3,4", port(n)))
}

function damage(name, number) { return later && name == "leaf7" && number == 70 ? 52000 : 0 }

function write_host(number,    rail, name, priority) {
    start(host(number), "root")
    run("ibdev2netdev")
    for (rail = 0; rail < 8; rail++) say("mlx5_" rail " port 1 ==> ens" rail "np0 (Up)")
    run("ip address")
    for (rail = 0; rail < 8; rail++) {
        say(rail + 2 ": ens" rail "np0: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 9000 qdisc mq state UP group default qlen 1000")
        say(sprintf("    link/ether 02:00:00:%02x:%02x:%02x brd ff:ff:ff:ff:ff:ff", rail, number / 256, number % 256))
        say(sprintf("    inet 10.%d.%d.%d/16 scope global ens%dnp0", rail, number / 200, number % 200 + 2, rail))
    }
    for (rail = 0; rail < 8; rail++) {
        run("ethtool -S ens" rail "np0")
        say("NIC statistics:")
        for (name in idle) say("     " idle[name] ": 0")
        say("     rx_packets_phy: " packets(number) "\n     tx_packets_phy: " packets(rail))
        for (priority = 0; priority < 8; priority++) {
            say("     rx_prio" priority "_bytes: " (priority == 3 ? packets(number) "000" : 0))
            say("     rx_prio" priority "_packets: " (priority == 3 ? packets(number) : 0))
            say("     rx_prio" priority "_discards: 0")
            say("     tx_prio" priority "_bytes: " (priority == 3 ? packets(rail) "000" : 0))
            say("     tx_prio" priority "_packets: " (priority == 3 ? packets(rail) : 0))
        }
        say("     rx_prio3_pause: " (900 + later) * number "\n     tx_prio3_pause: " (900 + later) * rail)
        run("mlnx_qos -i ens" rail "np0")
        say("DCBX mode: OS controlled\nPriority trust state: dscp\nPFC configuration:")
        say("\tpriority    0   1   2   3   4   5   6   7\n\tenabled     0   0   0   1   0   0   0   0")
    }
}

BEGIN {
    split("rx_crc_errors_phy rx_symbol_err_phy rx_pcs_symbol_err_phy rx_oversize_pkts_phy rx_discards_phy tx_discards_phy " \
        "link_down_events_phy tx_pause_storm_error_events rx_out_of_buffer rx_undersize_pkts_phy rx_fragments_phy rx_jabbers_phy", idle)
    leaves = hosts / 8
    system("mkdir before after")
    for (later = 0; later < 2; later++) {
        for (number = 0; number < hosts; number++) write_host(number)
        for (leaf = 0; leaf < leaves; leaf++) {
            for (n = 0; n < 64; n++) {
                far[n] = host(int(leaf / 8) * 64 + n); far_port[n] = "ens" leaf % 8 "np0"
                far[64 + n] = "spine" n; far_port[64 + n] = "etp" leaf + 1
            }
            write_switch("leaf" leaf, 128)
        }
        for (spine = 0; spine < 64; spine++) {
            for (n = 0; n < leaves; n++) { far[n] = "leaf" n; far_port[n] = "etp" 65 + spine }
            write_switch("spine" spine, leaves)
        }
    }
}
