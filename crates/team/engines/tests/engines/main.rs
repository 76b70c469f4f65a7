//! Sessions on the real, pinned engines with a scripted model, and on a stand-in for the faults
//! that those cannot be made to show.

#![cfg(test)]

mod agent;
mod failures;
mod stand_in;
mod structured;
mod turns;

/// One test for each of the scenarios, on one engine.
macro_rules! on {
    ($cli:ident, $engine:ident: $($module:ident::$scenario:ident),+ $(,)?) => {$(
        #[test]
        fn $scenario() {
            use kingsentry_testkit::real;
            let engine = kingsentry_protocol::Engine::$engine;
            real::with_cli(&real::$cli, |rig| {
                let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
                runtime.block_on(crate::$module::$scenario(crate::agent::Agent::new(rig, engine)));
            });
        }
    )+};
}

macro_rules! on_every_engine {
    ($cli:ident, $engine:ident) => {
        on! { $cli, $engine:
            turns::a_session_keeps_its_context_and_takes_a_new_role,
            turns::long_prompts_images_and_skills_arrive,
            turns::tools_run_under_the_guard_and_leave_nothing_behind,
            turns::each_command_starts_in_the_workspace_and_no_prompt_is_in_an_argument,
            turns::a_stop_ends_a_running_tool,
            structured::a_bad_reply_is_repaired_once,
            failures::provider_failures_are_told_apart,
            failures::a_long_wait_keeps_the_session_and_tells_its_end_if_the_engine_does,
            failures::a_hang_is_silence,
            failures::no_turn_runs_without_the_guard,
        }
    };
}

mod claude {
    on_every_engine!(ClaudeCode, Claude);
    on!(ClaudeCode, Claude: structured::without_tools_no_call_runs, turns::the_projects_deny_rules_apply);
    on!(ClaudeCode, Claude: failures::a_damaged_session_is_given_up);
}

mod codex {
    on_every_engine!(Codex, Codex);
    on!(Codex, Codex: structured::without_tools_no_call_runs, turns::one_shot_turns_are_whole_turns);
    on!(Codex, Codex: turns::the_persons_sandbox_applies, failures::a_damaged_session_is_given_up);
}

mod grok {
    on_every_engine!(Grok, Grok);
    on!(Grok, Grok: structured::without_tools_no_call_runs, turns::the_projects_deny_rules_apply);
    on!(Grok, Grok: failures::a_damaged_session_is_given_up);
}

mod kimi {
    on_every_engine!(KimiCode, Kimi);
    on!(KimiCode, Kimi: failures::a_damaged_session_is_given_up);
}

mod copilot {
    on_every_engine!(CopilotCli, Copilot);
    on!(CopilotCli, Copilot: failures::a_project_whose_code_it_would_run_is_refused);
    on!(CopilotCli, Copilot: structured::without_tools_no_call_runs, failures::a_damaged_session_is_given_up);
}

/// It keeps all sessions in one database, so none can be damaged by itself.
mod opencode {
    on_every_engine!(OpenCode, OpenCode);
    on!(OpenCode, OpenCode: failures::a_project_whose_code_it_would_run_is_refused);
    on!(OpenCode, OpenCode: structured::without_tools_no_call_runs, turns::opencodes_project_can_only_tighten);
}
