//! What an agent is told of a block, and how it asks for more.

use kingsentry_testkit::World;

use crate::agent::{in_both_tiers, once};

#[test]
fn a_block_says_how_to_ask_and_always_allow_ends_the_asking() {
    in_both_tiers(|agent| {
        agent.compile("export", "echo more >> ~/Documents/taxes.txt");
        let notice = agent.fail("./export").notice;
        let request = notice.split('`').find(|part| part.starts_with("# sandbox:")).unwrap();
        let call = format!("{request}\n./export");

        agent.get_approval(&call, &[]);
        agent.run(&call);
        agent.fail("./export");

        agent.get_approval(&call, &["--always"]);
        agent.run("./export");
        agent.compile("other", "touch ~/Documents/other.txt");
        agent.fail("./other");
    });
}

#[test]
fn the_suggested_request_works_for_a_new_file_a_new_folder_and_a_removal() {
    in_both_tiers(|agent| {
        agent.world.write("../other/main.c", "int main(void) { return 0; }");
        agent.compile("configure", "echo on > ~/.settings");
        agent.compile("export", "mkdir -p ~/Documents/v1.0 && touch ~/Documents/v1.0/page");
        agent.compile("tidy", "rm -f ~/Documents/taxes.txt");
        for command in ["./configure", "./export", "./tidy", "cd ../other && cc main.c -o main"] {
            let notice = agent.fail(command).notice;
            let request = notice.split('`').find(|part| part.starts_with("# sandbox:"));
            let call = format!("{}\n{command}", request.unwrap_or_else(|| panic!("{command}: {notice}")));
            agent.get_approval(&call, &[]);
            agent.run(&call);
        }
    });
}

#[test]
fn only_an_approval_lets_a_program_out_and_never_a_request_for_the_guard() {
    once(|agent| {
        agent.world.build_stray();
        for request in ["read ~/.clawsentry/token", "write ~/.clawsentry", "write ~/.codex/hooks.json"] {
            let refusal = agent.announce(&format!("# sandbox: {request}\n./stray")).unwrap_err();
            assert!(refusal.contains("guard.disarm"), "{refusal}");
        }
        let call = "# sandbox: off\n./stray";
        agent.get_approval(call, &[]);
        assert_eq!(agent.run(call).matches(World::STRAYED).count(), 9);
    });
}

#[test]
fn a_tool_that_we_never_heard_of_keeps_its_state() {
    in_both_tiers(|agent| {
        let keeps = |folder: &str| {
            format!("mkdir -p ~/{folder}/db && echo 1 > ~/{folder}/db/n && cat ~/{folder}/db/n")
        };
        let own = [".frob", ".config/frob", ".cache/frob", ".local/state/frob"].map(keeps);
        agent.compile("frob", &own.join(" && "));
        agent.run("./frob");
        agent.hook("Stop", "", "");
        assert!(
            agent.world.path("~/.frob/db/n").exists() && !agent.world.path("~/.local/share/frob").exists()
        );

        // Under a name that nothing gives away, it takes a second run and no question.
        agent.compile("tool", &keeps(".unforeseen"));
        assert!(agent.fail("./tool").notice.contains("run the command again"));
        agent.run("./tool");
    });
}
