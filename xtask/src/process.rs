//! Running other programs.

use crate::files;
use anyhow::{Context, Result, bail, ensure};
use process_control::{ChildExt, Control, ExitStatus};
use std::{
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};
use tempfile::NamedTempFile;
use wait4::{ResUse, ResourceUsage, Wait4};

/// Runs a tool that must succeed, and shows its output.
pub fn run_tool(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {name}"))?;
    ensure!(status.success(), "{name} failed ({status})");
    Ok(())
}

/// What a process that ended in time left behind.
pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// Runs `command` to its end, or kills it when `limit` has passed.
pub fn capture(command: &mut Command, limit: Duration) -> Result<Output> {
    let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let child = child.with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let Some(output) = child.controlled_with_output().time_limit(limit).terminate_for_timeout().wait()? else {
        bail!("still running after {} s", limit.as_secs());
    };
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ok(Output { status: output.status, stdout: text(&output.stdout), stderr: text(&output.stderr) })
}

/// Runs `command` to its end, with no time limit, and tells what it used.
pub fn capture_usage(command: &mut Command) -> Result<(Output, ResourceUsage)> {
    capture_with(command, |child| Ok(child.wait4()?))
}

/// Runs `command`, and tells how much CPU time it used after `deadline`. Other work on the machine does not add to that.
pub fn capture_overrun(command: &mut Command, deadline: Duration, limit: Duration) -> Result<(Output, Duration)> {
    let (start, mut in_time) = (Instant::now(), Duration::ZERO);
    let (output, usage) = capture_with(command, |child| {
        thread::sleep(deadline);
        in_time = progress(child)?.1;
        while progress(child)?.0 {
            if start.elapsed() > limit {
                child.kill()?;
                bail!("still running after {} s", limit.as_secs());
            }
            thread::sleep(Duration::from_millis(10));
        }
        Ok(child.wait4()?)
    })?;
    Ok((output, (usage.utime + usage.stime).saturating_sub(in_time)))
}

/// Whether a child is still running, and the CPU time that it has used.
fn progress(child: &Child) -> Result<(bool, Duration)> {
    let status = files::read(format!("/proc/{}/stat", child.id()).as_ref())?;
    let after_name = status.rsplit(") ").next().unwrap_or_default();
    // The state comes first, and the user's and the system's time are the twelfth and thirteenth: see proc_pid_stat(5).
    let hundredths = after_name.split(' ').skip(11).take(2).map(str::parse::<u64>).sum::<Result<u64, _>>()?;
    Ok((!after_name.starts_with('Z'), Duration::from_millis(hundredths * 10)))
}

fn capture_with(
    command: &mut Command,
    wait: impl FnOnce(&mut Child) -> Result<ResUse>,
) -> Result<(Output, ResourceUsage)> {
    let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
    let child = command.stdin(Stdio::null()).stdout(stdout.reopen()?).stderr(stderr.reopen()?).spawn();
    let end = wait(&mut child.with_context(|| format!("cannot start {}", command.get_program().display()))?)?;
    let (stdout, stderr) = (files::read(stdout.path())?, files::read(stderr.path())?);
    Ok((Output { status: end.status.into(), stdout, stderr }, end.rusage))
}

impl Output {
    /// The standard output of a process that must have succeeded.
    pub fn success(self) -> Result<String> {
        ensure!(self.status.success(), self.complaint());
        Ok(self.stdout)
    }

    /// Whether the shell ended as it does for an uncaught error or a limit, rather than by crashing.
    pub fn reported_error(&self) -> bool {
        self.status.code() == Some(1) && !self.stderr.trim().is_empty()
    }

    /// One line on how the process ended.
    pub fn complaint(&self) -> String {
        let mut lines = self.stderr.lines().filter(|line| !line.trim().is_empty());
        match lines.next() {
            Some(line) if self.reported_error() => line.to_owned(),
            // A panic gives its place first and its message second.
            Some(line) => format!("{}: {line} {}", self.status, lines.next().unwrap_or_default()),
            None => format!("{} after printing {:?}", self.status, self.stdout.lines().last().unwrap_or_default()),
        }
    }
}
