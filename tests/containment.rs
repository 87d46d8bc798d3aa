//! Workers that die or hang, and runs that are stopped.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use sysinfo::{ProcessStatus, ProcessesToUpdate, System};

use crate::support::{Ran, Scratch, assert_contains, endless, sum};

const TABLE: &str = "out/saturation.csv";
const RUN: &str = "run in.jsonl -o out -j 1 --solvers exact,enumerate";

/// A run whose worker is deep in `enumerate` on the second of three graphs.
struct Busy {
    run: Child,
    worker: u32,
}

impl Busy {
    fn start(scratch: &Scratch, timeout: &str) -> Self {
        scratch.write_lines("in.jsonl", &[sum("before", 2), endless("endless"), sum("after", 3)]);
        let run = scratch
            .command(&format!("{RUN} --timeout {timeout}"))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let worker = wait_for(|system| {
            let mut children = system
                .processes()
                .values()
                .filter(|process| process.parent().is_some_and(|parent| parent.as_u32() == run.id()));
            children
                .find(|process| process.thread_kind().is_none() && process.accumulated_cpu_time() >= 200)
                .map(|process| process.pid().as_u32())
        });
        Self { run, worker }
    }

    fn finish(self, status: i32) -> Ran {
        let ran = Ran::expect(self.run.wait_with_output().unwrap(), status);
        wait_for(|system| {
            let worker = system.process(sysinfo::Pid::from_u32(self.worker));
            worker.is_none_or(|worker| worker.status() == ProcessStatus::Zombie).then_some(())
        });
        ran
    }
}

fn wait_for<T>(look: impl Fn(&System) -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        let mut system = System::new().unwrap();
        system.refresh_processes(ProcessesToUpdate::All, true);
        if let Some(found) = look(&system) {
            return found;
        }
        assert!(started.elapsed() < Duration::from_secs(120), "waited in vain");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn signal(process: u32, signal: Signal) {
    kill_process(Pid::from_raw(process as i32).unwrap(), signal).unwrap();
}

#[track_caller]
fn assert_only_one_row_is(scratch: &Scratch, endless_row: &str) {
    let expected = [
        "before enumerate optimal 2",
        "before exact optimal 2",
        endless_row,
        "endless exact optimal 4",
        "after enumerate optimal 3",
        "after exact optimal 3",
    ];
    assert_eq!(scratch.columns(TABLE, "instance solver status saturation"), expected);
}

#[test]
fn a_crash_costs_one_row() {
    let scratch = Scratch::new();
    let busy = Busy::start(&scratch, "10m");
    signal(busy.worker, Signal::KILL);
    assert_contains(&busy.finish(1).stdout, "Read 3 records");
    assert_only_one_row_is(&scratch, "endless enumerate crashed ");
    assert_contains(&scratch.columns(TABLE, "message")[2], "SIGKILL");
}

#[test]
fn a_solver_that_hangs_is_killed_and_costs_one_row() {
    let scratch = Scratch::new();
    let busy = Busy::start(&scratch, "5s");
    signal(busy.worker, Signal::STOP);
    busy.finish(0);
    assert_only_one_row_is(&scratch, "endless enumerate timeout ");
}

#[test]
fn an_interrupt_exports_what_is_done_and_the_same_command_goes_on() {
    for stop in [Signal::INT, Signal::TERM] {
        let scratch = Scratch::new();
        let busy = Busy::start(&scratch, "10m");
        // As a scheduler does it: to every process.
        signal(busy.worker, stop);
        signal(busy.run.id(), stop);
        busy.finish(130);
        assert_eq!(
            scratch.columns(TABLE, "instance solver"),
            ["before enumerate", "before exact", "endless exact"]
        );
        assert_eq!(scratch.json("out/run.json")[0]["finished"], false);

        assert_contains(&scratch.run(&format!("{RUN} --timeout 200ms"), 0).stdout, "3 new, 3 already done");
        assert_only_one_row_is(&scratch, "endless enumerate timeout 4");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_holds_its_folder_and_when_killed_leaves_no_worker_and_resumes() {
    let scratch = Scratch::new();
    let busy = Busy::start(&scratch, "10m");
    assert_contains(&scratch.run(RUN, 2).stderr, "another run is using this folder");
    signal(busy.run.id(), Signal::KILL);
    busy.finish(-1);
    scratch.run(&format!("{RUN} --timeout 200ms"), 0);
    assert_only_one_row_is(&scratch, "endless enumerate timeout 4");
}
