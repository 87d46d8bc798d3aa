//! One worker process, as its supervisor holds it.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde::Serialize;

use super::protocol::{Reply, receive, send};

/// The hidden command that starts a worker.
pub const WORKER_COMMAND: &str = "worker";

/// How often a waiting supervisor looks at the clock and for an interrupt.
const POLL: Duration = Duration::from_millis(20);

const NAP: Duration = Duration::from_micros(300);

/// Dropping it kills the process.
pub struct WorkerProcess {
    child: Child,
    channel: BufReader<UnixStream>,
    buffer: Vec<u8>,
}

impl WorkerProcess {
    pub fn start() -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(POLL))?;
        // This link still leads to the running program if a rebuild replaces its file in the night.
        let program =
            if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
        let child = Command::new(program)
            .arg0("highwater")
            .arg(WORKER_COMMAND)
            .stdin(OwnedFd::from(theirs))
            // C libraries print to standard output.
            .stdout(Stdio::null())
            // Ctrl-C goes to the supervisor alone.
            .process_group(0)
            .spawn()?;
        Ok(Self { child, channel: BufReader::with_capacity(64 << 10, ours), buffer: Vec::new() })
    }

    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        send(self.channel.get_mut(), message, &mut self.buffer)
    }

    /// The next reply, or `None` if none starts within a moment. An error means that the worker is dead.
    pub fn poll(&mut self) -> io::Result<Option<Reply>> {
        match self.channel.fill_buf() {
            Err(error) if is_pause(&error) => Ok(None),
            Err(error) => Err(error),
            Ok(_) => receive(&mut Patient(&mut self.channel), &mut self.buffer).map(Some),
        }
    }

    /// Lets replies gather, unless some are waiting. Waking for each costs more than a small graph does.
    pub fn nap(&self) {
        if self.channel.buffer().is_empty() {
            std::thread::sleep(NAP);
        }
    }

    /// Ends the process, and says how it ended.
    pub fn reap(&mut self) -> String {
        let _ = self.child.kill();
        self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        self.reap();
    }
}

/// Waits out the socket's time-out, for the rest of a message that has begun.
struct Patient<'a>(&'a mut BufReader<UnixStream>);

impl Read for Patient<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0
            .read(buffer)
            .map_err(|error| if is_pause(&error) { ErrorKind::Interrupted.into() } else { error })
    }
}

fn is_pause(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}
