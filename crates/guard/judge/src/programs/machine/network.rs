//! Firewalls, interfaces, routes, and tunnels into this machine.

use super::usage::Act::{Free, Harms};
use super::usage::{Act, Tool};
use crate::rules::system::{NETWORK, TUNNEL};

const FLUSHES: Act = Harms(&NETWORK, "drops the firewall's rules or switches it off");
const FILTERS: Act = Harms(&NETWORK, "changes the firewall's rules");
const REWIRES: Act = Harms(&NETWORK, "changes the network's settings, which can cut the machine off");
const EXPOSES: Act = Harms(&TUNNEL, "opens this machine to others through a tunnel");

#[rustfmt::skip]
pub(super) static TOOLS: &[Tool] = &[
    Tool::new("iptables*-restore ip6tables*-restore", &[("", FLUSHES)]).unless("-t --test"),
    Tool::new("iptables ip6tables *tables-nft *tables-legacy ebtables arptables", &[
        ("-F|--flush|-X|--delete-chain", FLUSHES),
        ("-A|--append|-I|--insert|-D|--delete|-R|--replace|-P|--policy", FILTERS),
    ]).valued("-t -j -p -s -d -i -o -m"),
    Tool::new("nft", &[
        ("flush*", FLUSHES),
        ("add*|insert*|delete*|destroy*|replace*|create*", FILTERS),
        ("-f|--file", FILTERS),
    ]).unless("-c --check"),
    Tool::new("ufw", &[
        ("disable|reset", FLUSHES),
        ("enable|default|allow|deny|reject|limit|delete|insert|prepend|route", FILTERS),
    ]).unless("--dry-run"),
    Tool::new("firewall-cmd firewall-offline-cmd", &[
        ("--add-*|--remove-*|--set-*|--change-*|--delete-*|--panic-on", FILTERS),
    ]),
    Tool::new("pfctl", &[("-d|-F", FLUSHES), ("-f|-e|-E|-k", FILTERS)])
        .unless("-n").valued("-s -a -f -F -t -T"),
    Tool::new("socketfilterfw", &[("--set*|--add|--remove|--unblockapp", FILTERS)]),
    Tool::new("ip", &[
        ("* add|a|del*|d|set|change|replace|flush|f|append", REWIRES),
        ("l|li|link s ... up|down", REWIRES),
    ]).valued("-n -netns -f -family").word_options(),
    Tool::new("tc", &[("* add|del*|change|replace", REWIRES)]),
    Tool::new("ifconfig", &[("* inet|inet6 *", REWIRES), ("* inet|inet6", Free), ("* *", REWIRES)]),
    Tool::new("ifdown", &[("", REWIRES)]).unless("-n --no-act"),
    Tool::new("route", &[("add|del*|change|flush", REWIRES)]),
    Tool::new("nmcli", &[
        ("n* off", REWIRES),
        ("r* * off", REWIRES),
        ("c*|d* down|del*|mod*|add|dis*", REWIRES),
    ]).valued("-f --fields -g --get-values -m --mode -w --wait"),
    Tool::new("networksetup", &[("-set*|-remove*|-delete*|-create*", REWIRES)]).word_options(),
    Tool::new("resolvectl", &[("dns|domain * *", REWIRES)]),
    Tool::new("netplan", &[("apply|set", REWIRES)]),
    Tool::new("rfkill", &[("block", REWIRES)]),
    Tool::new("wg-quick", &[("up|down", REWIRES)]),
    Tool::new("tailscale", &[
        ("funnel|serve status|reset", Free),
        ("funnel|serve ... off", Free),
        ("funnel|serve *", EXPOSES),
        ("up|set --ssh", EXPOSES),
        ("down|logout", REWIRES),
    ]),
    Tool::new("ngrok", &[("http|tcp|tls|start", EXPOSES)]).valued("--config --log --authtoken"),
    Tool::new("cloudflared", &[
        ("--url|--hello-world !--hostname", EXPOSES),
        ("tunnel --url", EXPOSES),
        ("tunnel ... run", EXPOSES),
        ("service install", EXPOSES),
    ]).valued("--config --url --loglevel --hostname"),
    Tool::new("lt localtunnel", &[("-p|--port", EXPOSES)]),
    Tool::new("bore zrok devtunnel chisel", &[("local|share|host|client", EXPOSES)]),
    Tool::new("tmate upterm sshx frpc tunnelmole tmole pagekite pinggy", &[("", EXPOSES)]),
    Tool::new("ttyd gotty", &[("*", Harms(&TUNNEL, "serves a terminal of this machine over the network"))]),
    Tool::new("code code-insiders", &[("tunnel status|kill|prune|unregister", Free), ("tunnel", EXPOSES)]),
];
