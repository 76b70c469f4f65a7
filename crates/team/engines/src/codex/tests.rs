use kingsentry_protocol::Usage;

use super::decode::{Decoder, ExecDecoder};
use crate::json::Lenient;
use crate::transcript::Transcript;

#[test]
fn only_this_turn_is_told_and_usage_only_once() {
    let lines = r#"
        {"method":"thread/tokenUsage/updated","params":{"turnId":"old","tokenUsage":{"total":{"inputTokens":500},"last":{"inputTokens":500}}}}
        {"method":"turn/started","params":{"turn":{"id":"t"}}}
        {"method":"item/started","params":{"turnId":"t","item":{"type":"commandExecution","id":"c1","command":"/bin/bash -lc 'ls -l'"}}}
        {"method":"item/completed","params":{"turnId":"t","item":{"type":"commandExecution","id":"c1","status":"failed","aggregatedOutput":"No."}}}
        {"method":"item/agentMessage/delta","params":{"turnId":"t","itemId":"m","delta":"Hello."}}
        {"method":"item/completed","params":{"turnId":"t","item":{"type":"agentMessage","id":"m","text":"Hello."}}}
        {"method":"thread/tokenUsage/updated","params":{"turnId":"t","tokenUsage":{"total":{"inputTokens":511,"cachedInputTokens":4},"last":{"inputTokens":11,"cachedInputTokens":4}}}}
        {"method":"thread/tokenUsage/updated","params":{"turnId":"t","tokenUsage":{"total":{"inputTokens":511,"cachedInputTokens":4},"last":{"inputTokens":11,"cachedInputTokens":4}}}}
        {"method":"turn/completed","params":{"turn":{"id":"t","status":"completed"}}}"#;
    let mut decoder = Decoder::default();
    let told = Transcript::replay(lines, |line, transcript| {
        decoder.decode(line.text("/method"), line.at("/params"), transcript);
    });
    assert_eq!(
        told,
        ["call c1 Bash: ls -l", "error c1: No.", "text Hello.", "used 7 + 4 cached + 0", "reply Hello."]
    );
}

#[test]
fn exec_takes_warnings_and_retries_in_its_stride_and_subtracts_earlier_usage() {
    let lines = r#"
        {"type":"thread.started","thread_id":"s1"}
        {"type":"item.completed","item":{"id":"i0","type":"error","message":"A warning."}}
        {"type":"error","message":"Reconnecting... 1/5 (unexpected status 401 Unauthorized)"}
        {"type":"item.completed","item":{"id":"i1","type":"file_change","changes":[{"path":"/a.txt"}],"status":"completed"}}
        {"type":"item.completed","item":{"id":"i2","type":"agent_message","text":"Done."}}
        {"type":"turn.completed","usage":{"input_tokens":33,"output_tokens":21}}"#;
    let decoder = ExecDecoder::after(Usage { input_tokens: 11, cached_tokens: 0, output_tokens: 7 });
    let expected = [
        "session s1",
        "call i1 apply_patch: /a.txt",
        "result i1: ",
        "text Done.",
        "used 22 + 0 cached + 14",
        "reply Done.",
    ];
    assert_eq!(Transcript::replay(lines, |line, transcript| decoder.decode(line, transcript)), expected);
}
