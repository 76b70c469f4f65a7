//! Firewalls, interfaces, routes, and tunnels into this machine.

use kingsentry_messages::machine as say;
use kingsentry_shell::Hole;

use crate::programs::table::Effect::{Changes, Harmless, Prints};
use crate::programs::table::Table;
use crate::rules::system::{NETWORK, TUNNEL};

pub(super) static TABLE: Table = Table {
    entries: &[
        (
            Harmless,
            "
            iptables-restore|ip6tables-restore|iptables-*-restore|ip6tables-*-restore -t|--test
            nft -c|--check
            pfctl -n
            ifdown -n|--no-act
            tailscale funnel|serve status|reset
            tailscale funnel|serve .. off
            code|code-insiders tunnel status|kill|prune|unregister",
        ),
        (
            Changes(&NETWORK, say::drops_firewall),
            "
            iptables-restore|ip6tables-restore|iptables-*-restore|ip6tables-*-restore
            iptables|ip6tables|iptables-*|ip6tables-*|ebtables|ebtables-*|arptables|arptables-* -F|--flush|-X|--delete-chain
            nft flush*
            ufw disable|reset
            pfctl -d|-F",
        ),
        (
            Changes(&NETWORK, say::changes_firewall),
            "
            iptables|ip6tables|iptables-*|ip6tables-*|ebtables|ebtables-*|arptables|arptables-* -A|-I|-D|-R|-P
            iptables|ip6tables|iptables-*|ip6tables-*|ebtables|arptables --append|--insert|--delete|--replace|--policy
            nft add*|insert*|delete*|destroy*|replace*|create*
            nft -f|--file
            ufw enable|default|allow|deny|reject|limit|delete|insert|prepend|route
            firewall-cmd|firewall-offline-cmd --add-*|--remove-*|--set-*|--change-*|--delete-*|--panic-on
            pfctl -f|-e|-E|-k
            socketfilterfw --set*|--add|--remove|--unblockapp",
        ),
        (Changes(&NETWORK, say::changes_network), "ifconfig * inet|inet6 *"),
        (Harmless, "ifconfig * inet|inet6"),
        (
            Changes(&NETWORK, say::changes_network),
            "
            ip * add|a|del*|d|set|change|replace|flush|f|append
            ip l|li|link s .. up|down
            tc * add|del*|change|replace
            ifconfig * *
            ifdown
            route add|del*|change|flush
            nmcli n* off
            nmcli r* * off
            nmcli c*|d* down|del*|mod*|add|dis*
            networksetup -set*|-remove*|-delete*|-create*
            resolvectl dns|domain * *
            netplan apply|set
            rfkill block
            wg-quick up|down
            tailscale down|logout",
        ),
        (
            Changes(&TUNNEL, say::opens_tunnel),
            "
            tailscale funnel|serve *
            tailscale up|set --ssh
            ngrok http|tcp|tls|start
            cloudflared --url|--hello-world !--hostname
            cloudflared tunnel --url --hostname
            cloudflared tunnel .. run
            cloudflared service install
            lt|localtunnel -p|--port
            bore|zrok|devtunnel|chisel local|share|host|client
            tmate|upterm|sshx|frpc|tunnelmole|tmole|pagekite|pinggy
            code|code-insiders tunnel",
        ),
        (Changes(&TUNNEL, say::serves_terminal), "ttyd|gotty *"),
        (
            Prints(Hole::Secret, say::network_secrets),
            "
            nmcli -s|--show-secrets
            nmcli d* wifi show-password
            wg showconf
            wg show * private-key|preshared-keys|dump",
        ),
    ],
    valued: "
        iptables|ip6tables|iptables-nft|ip6tables-nft|iptables-legacy|ip6tables-legacy|ebtables|arptables -t -j -p -s -d -i -o -m
        pfctl -s -a -f -F -t -T
        ip -n -netns -f -family
        nmcli -f --fields -g --get-values -m --mode -w --wait
        ngrok --config --log --authtoken
        cloudflared --config --url --loglevel --hostname",
    switches: "
        ip -4 -6 -br -brief -c -color -d -details -j -json -o -oneline -s -stats
        ifconfig -a -v
        tailscale --bg --json",
    word_options: "ip networksetup",
    ..Table::EMPTY
};
