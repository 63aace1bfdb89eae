//! `--inspect` and `--inspect-brk`.

use std::path::Path;

use cutaway::Inspector;

use crate::flags::Input;
use crate::output::Stream;
use crate::prelude::*;
use crate::{modules, run};

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:9229";

/// From `HOST:PORT`, or just one of them.
pub fn parse_address(text: &str) -> Option<Option<String>> {
    let (default_host, default_port) = DEFAULT_ADDRESS.split_once(':')?;
    let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
        Some(both) => both,
        None if text.bytes().all(|byte| byte.is_ascii_digit()) => ("", text),
        None => (text, ""),
    };
    let port = if port.is_empty() { default_port } else { port }.parse::<u16>().ok()?;
    Some(Some(format!("{}:{port}", if host.is_empty() { default_host } else { host })))
}

fn url_of(name: &str) -> String {
    Path::new(name).canonicalize().map_or_else(|_| name.into(), |path| modules::file_url(&path))
}

/// Does nothing unless the command line asks for it.
pub fn open(engine: &mut Engine) -> Result<()> {
    let config = run::config();
    let Some(address) = config.inspect_brk.as_ref().or(config.inspect.as_ref()) else { return Ok(()) };
    let title = match config.inputs.last() {
        Some(Input::File(path) | Input::Module(path)) => path.display().to_string(),
        _ => "cutaway".into(),
    };
    let url = engine.open_inspector(address, &Inspector { title, url_of })?;
    Stream::Errors.write_line(format_args!("Debugger listening on {url}\nOpen chrome://inspect to attach."));
    if config.inspect_brk.is_some() { engine.wait_for_debugger() } else { Ok(()) }
}

/// A client that is attached may go on looking after the program has ended.
pub fn linger(engine: &mut Engine) -> Result<()> {
    if !engine.has_debugger() || run::has_timed_out() {
        return Ok(());
    }
    Stream::Errors.write_line("Waiting for the debugger to disconnect...");
    engine.wait_for_debugger_to_leave()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_address_may_lack_its_host_or_its_port() {
        let parsed = ["", "0", "localhost", "[::1]", "[::1]:5", ":5", "a:b", "70000"].map(super::parse_address);
        let expected =
            ["127.0.0.1:9229", "127.0.0.1:0", "localhost:9229", "[::1]:9229", "[::1]:5", "127.0.0.1:5", "", ""];
        assert_eq!(parsed.map(|address| address.flatten().unwrap_or_default()), expected);
    }
}
