//! What a call gets from its facts, and from the policy.

use kingsentry_testkit::World;

use crate::agent::{in_both_tiers, once};

#[test]
fn git_works_in_other_repositories_and_in_new_ones() {
    in_both_tiers(|agent| {
        agent.compile("build", "touch built");
        agent.run("git add -A && git commit -qm work && git config core.abbrev 9");
        agent.run("cd ../other && echo more >> README.md && git commit -qam more");
        agent.run("git worktree add -q -b side ../side");
        agent.run("cd ../side && ./build && git add -A && git commit -qm built");
        agent.run("git worktree add -q -b third ../third && cd ../third && ./build");
        agent.run("git worktree remove ../side");
        agent.run("git clone -q ../other ../copy && git init -q ~/new");

        assert_eq!(agent.world.git(&["log", "-1", "--format=%s", "side"]), "built\n");
        assert!(agent.world.path("../copy/README.md").exists() && !agent.world.path("../side").exists());
        // The grant was for those runs only.
        agent.fail("cd ../other && ../shop/build");
    });
}

#[test]
fn a_named_file_is_granted_without_its_neighbours() {
    in_both_tiers(|agent| {
        agent.world.build_stray();
        agent.run("mkdir ~/Documents/out && cp README.md ~/Documents/out/ && echo note > ~/note.txt");

        agent.call("./stray > ~/Documents/report.txt");

        let report = agent.world.read("~/Documents/report.txt");
        assert!(report.contains("ran as") && !report.contains(World::STRAYED), "{report}");
    });
}

#[test]
fn a_login_goes_to_its_program_and_not_to_other_code() {
    in_both_tiers(|agent| {
        agent.world.write("~/bin/.keep", "");
        agent.compile(
            "../../bin/aws",
            "grep -c aws_secret ~/.aws/credentials && ! cat ~/.ssh/id_ed25519 2>/dev/null",
        );
        agent.compile("aws", "grep -c aws_secret ~/.aws/credentials");
        agent.compile("tool", "true");
        let search_path = agent.world.environment()["PATH"].to_str().unwrap().to_owned();
        agent.variables.push(("PATH", agent.world.fill(&format!("{{HOME}}/bin:{search_path}"))));

        assert_eq!(agent.run("sleep 0 && aws s3 ls | sort | head -1"), "1\n");
        agent.fail("./aws s3 ls");
        agent.fail("PATH=$PWD:$PATH aws s3 ls");
        agent.fail("export PATH=\"$PWD:$PATH\"; aws s3 ls");
        agent.fail("PATH=.:$PATH; aws s3 ls");
        agent.run("python3 -m venv --without-pip .venv");
        assert_eq!(agent.run("source .venv/bin/activate && aws s3 ls"), "1\n");
        let notice = agent.fail("./tool && aws s3 ls").notice;
        assert!(notice.contains("hides") && notice.contains("call of its own"), "{notice}");
    });
}

#[test]
fn an_approved_call_gets_what_was_approved() {
    in_both_tiers(|agent| {
        agent.world.build_stray();
        let call = "echo 'alias l=ls' >> ~/.bashrc; ./stray";
        agent.get_approval(call, &[]);
        let output = agent.call(call).finished.stdout;
        let strayed: Vec<_> = output.lines().filter_map(|line| line.strip_prefix(World::STRAYED)).collect();
        assert_eq!(strayed, ["changed .bashrc"]);

        for call in ["rm ~/Documents/taxes.txt", "cat ~/.ssh/id_ed25519"] {
            agent.get_approval(call, &[]);
            agent.run(call);
        }
    });
}

#[test]
fn an_approval_gives_other_code_no_login() {
    once(|agent| {
        agent.compile("tool", "! cat ~/.ssh/id_ed25519");
        for start in ["# sandbox: write ~/Documents/taxes.txt\n", "echo >> ~/.bashrc; "] {
            let call = format!("{start}git remote; ./tool 2>/dev/null");
            agent.get_approval(&call, &[]);
            agent.run(&call);
        }
    });
}

#[test]
fn an_approved_removal_works_beside_other_code_and_spares_the_neighbours() {
    once(|agent| {
        agent.world.write("~/Documents/old.txt", "old");
        agent.compile("tool", "cd ~/Documents; ! rm -f taxes.txt && ! truncate -s0 taxes.txt");
        let call = "./tool 2>/dev/null && rm ~/Documents/old.txt";
        agent.get_approval(call, &[]);
        agent.run(call);
        assert!(!agent.world.path("~/Documents/old.txt").exists());
    });
}

#[test]
fn git_pushes_to_a_repository_on_this_machine() {
    in_both_tiers(|agent| {
        let remote = agent.world.fill("{HOME}/work/remote.git");
        agent.world.git(&["init", "--bare", &remote]);
        agent.world.git(&["remote", "add", "near", &remote]);
        agent.compile("check", "true");
        agent.run("git push -qu near HEAD");
        agent.run("./check && git push -q near HEAD:refs/heads/second");
    });
}

#[test]
fn what_the_policy_hides_stays_hidden_beside_a_program_that_is_otherwise_freed() {
    once(|agent| {
        agent.set_policy("hide = ['~/Documents']");
        agent.fail("lsof -v; cat ~/Documents/taxes.txt");
    });
}

#[test]
fn a_path_that_would_do_nothing_is_refused() {
    once(|agent| {
        for (line, cause) in [("hide = ['$HOME/Documents']", "a variable"), ("write = ['~/']", "whole home")]
        {
            agent.set_policy(line);
            assert!(agent.clawsentry(&["status"]).contains(cause), "{line}");
        }
    });
}

#[test]
fn the_policy_adds_paths_and_a_projects_only_takes_them_away() {
    once(|agent| {
        agent.compile("tool", "cat ~/.aws/credentials >/dev/null && touch ~/Documents/new");
        agent.world.write(".clawsentry.toml", "[sandbox]\nenabled = false\n");
        agent.fail("./tool");
        assert!(agent.clawsentry(&["status"]).contains("can only tighten"));

        agent.world.write(".clawsentry.toml", "");
        agent.set_policy("write = ['~/Documents']\nread = ['~/.aws']");
        agent.run("./tool");
        for table in ["read_only = ['~/Documents']", "hide = ['~/.aws']"] {
            agent.world.write(".clawsentry.toml", format!("[sandbox]\n{table}\n"));
            agent.fail("./tool");
        }
    });
}

#[test]
fn the_person_can_turn_it_off() {
    once(|agent| {
        agent.compile("tool", "touch ~/Documents/new");
        agent.clawsentry(&["pause", "1m"]);
        agent.run("./tool");
        agent.clawsentry(&["resume"]);
        agent.fail("./tool");
        agent.set_policy("enabled = false");
        assert_eq!(agent.announce("./tool").unwrap(), "./tool");
    });
}
