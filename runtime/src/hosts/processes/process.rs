//! A process, and perhaps the group that it leads, so that what it starts can be killed with it.

use std::io;
use std::process::{Child, Command, ExitStatus};

use crate::hosts::waiting::Wait;

pub struct Process {
    pub handle: Child,
    /// False once it has been waited for, since its id may then be given to another.
    leads_group: bool,
}

impl Process {
    /// A group of its own keeps Ctrl-C from it, so it should have one only if it may need killing.
    pub fn start(mut command: Command, leads_group: bool) -> io::Result<Process> {
        #[cfg(unix)]
        if leads_group {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        Ok(Process { handle: command.spawn()?, leads_group })
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.handle.try_wait().inspect(|status| self.leads_group &= status.is_none())
    }

    /// `None` if it is still running at the deadline.
    pub fn wait(&mut self, wait: &Wait) -> io::Result<Option<ExitStatus>> {
        if wait.is_endless() {
            self.handle.wait()?;
        }
        wait.poll(|| self.try_wait())
    }

    pub fn kill(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.leads_group) {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process_group};
                let _ = kill_process_group(Pid::from_child(&self.handle), Signal::KILL);
            }
        }
        self.handle.kill().and_then(|()| self.handle.wait()).map(drop)
    }
}
