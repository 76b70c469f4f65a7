//! Setting up a3s-code, which speaks AHP and has no hook settings.

use std::io::{self, Write};

use kingsentry_hosts::program;

/// What `init a3s-code` prints.
pub(crate) fn advise(out: &mut impl Write) -> io::Result<()> {
    let program = serde_json::Value::from(program::guard()?.to_string_lossy());
    writeln!(
        out,
        r#"a3s-code has no hook settings, so nothing was changed. Name the guard where you open a session:

  from a3s_code import SessionOptions, StdioTransport

  options = SessionOptions()
  options.ahp_transport = StdioTransport(program={program}, args=["harness", "--framework", "a3s-code"])
  session = agent.session(".", options)

That needs no gateway. To use a running one, with the token from its login link:

  options.ahp_transport = HttpTransport(url="http://127.0.0.1:8080/ahp/a3s", auth_token=token)

If a3s-code cannot reach the gateway, it goes on unguarded, so prefer the first.
Use a3s-code 3.1.0: version 5 and later have no AHP."#
    )
}
