//! A host's side: iproute2's `ip` and `dcb`, `sysctl`, and Mellanox's `mlnx_qos` and
//! `ibdev2netdev`.

use crate::read::tool::ethernet::field::Field::*;
use crate::read::tool::ethernet::layout::*;
use crate::read::tool::ethernet::template::Template as T;

#[rustfmt::skip]
pub const LAYOUTS: Layouts = Layouts {
    system: None,
    hints: &[
        "broadcast,multicast", "<loopback,up", " proto kernel", "default via ", " scope link ", "from all lookup", ".arp_ignore", ".arp_filter",
        "priority trust state", "pfc configuration:", "prio-pfc 0:", "port 1 ==> ", "\"operstate\"", "\"prefsrc\": ", "\"prefsrc\":\"",
        "valid_lft forever", "127.0.0.1/8", "\"dst\":\"default", "\"dst\": \"default", "\"lladdr\": \"", "\",\"lladdr\":", "\"src\": \"all\"", "\"src\":\"all\"",
    ],
    tables: &[],
    blocks: &[
        block(&[
            T("{}: {}: <{}> mtu {}", &[Ignored, Interface, Flags, Mtu]),
            T("{} {} {} <{}>$", &[Interface, Ignored, Mac, Flags]),
        ], &[
            T("link/ether {}", &[Mac]),
            T("inet {}", &[Address]),
            T("inet6 {}", &[Address]),
            T("{}: {..} master {}", &[Ignored, Ignored, Master]),
        ]),
        block(&[
            T("{} dev {} lladdr {}", &[Destination, Interface, DestinationMac]),
            T("{} dev {} FAIL{}", &[Destination, Interface, ArpState]),
            T("{} dev {} INCOMP{}", &[Destination, Interface, ArpState]),
            T("{} dev {} {..}", &[Destination, Interface, Ignored]),
            T("{} via {..} dev {}", &[Destination, Ignored, Interface]),
            T("nexthop via {..} dev {}", &[Ignored, Interface]),
            T("{} proto {}", &[Destination, Ignored]),
        ], &[T("*table {}", &[RouteTable])]),
        block(&[T("{}: {} inet {} {..}valid_lft", &[Ignored, Interface, Address, Ignored])], &[]),
        list(&["lo UNKNOWN 127.0.0.1/8"], &[T("{} UP {}", &[Interface, Address])]),
        block(&[T("{}: from {} {..}lookup", &[Ignored, RuleSource, Ignored])], &[]),
        block(&[
            T("net.ipv4.conf.{}.arp_ignore = {}", &[Interface, StrictArp]),
            T("net.ipv4.conf.{}.arp_filter = {}", &[Interface, StrictArp]),
        ], &[]),
        block(&[T("{} port {} ==> {} ({})", &[Device, Ignored, Interface, State])], &[]),
        block(&[T("DCBX mode:", &[]), T("Priority trust state: {}", &[Trust]), T("PFC configuration:", &[])], &[
            T("prio:{} dscp:{}", &[Priority, Dscps]),
            T("priority 0 1 2 3", &[]),
            T("enabled {..}", &[LosslessFlags]),
            T("*tclass={}", &[TrafficClass]),
        ]),
        block(&[T("prio-pfc {..}", &[LosslessFlags]), T("dscp-prio {..}", &[DscpPairs])], &[]),
    ],
    documents: &[
        Document { marks: &["operstate"], members: &[
            ("ifname", &[Interface]), ("flags", &[Flags]), ("mtu", &[Mtu]), ("address", &[Mac]), ("link", &[Parent]), ("master", &[Master]),
            ("addr_info/local", &[Address]), ("addr_info/prefixlen", &[PrefixLength]),
        ] },
        Document { marks: &["prefsrc", "gateway", "lladdr"], members: &[
            ("dst", &[Destination]), ("dev", &[Interface]), ("lladdr", &[DestinationMac]), ("state", &[ArpState]), ("table", &[RouteTable]),
        ] },
        Document { marks: &["src"], members: &[("src", &[RuleSource])] },
    ],
};
