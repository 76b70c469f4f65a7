//! Setting up a3s-code, which speaks AHP and has no hook settings.

use std::io::{self, Write};

use kingsentry_hosts::program;
use kingsentry_messages::setup as say;

use crate::output::tell;

/// What `init a3s-code` prints.
pub(crate) fn advise(out: &mut impl Write) -> io::Result<()> {
    let program = serde_json::Value::from(program::guard()?.to_string_lossy());
    tell(
        out,
        format_args!(
            r#"{}

  from a3s_code import SessionOptions, StdioTransport

  options = SessionOptions()
  options.ahp_transport = StdioTransport(program={program}, args=["harness", "--framework", "a3s-code"])
  session = agent.session(".", options)

{}

  options.ahp_transport = HttpTransport(url="http://127.0.0.1:8080/ahp/a3s", auth_token=token)

{}"#,
            say::a3s_has_no_settings(),
            say::a3s_with_gateway(),
            say::a3s_limits()
        ),
    )
}
