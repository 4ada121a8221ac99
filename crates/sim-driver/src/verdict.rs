//! Makes a finding fail the synchronisation, for a program that does not collect reports.
//!
//! `cargo test` runs its tests on several threads, which share one context. So the context stays
//! usable, and the failure goes to whoever waits for that very launch.

use std::sync::{Arc, Weak};

use cuda_api::{Handle, status};
use sim_report::{Finding, LaunchReport};

use crate::error::{Error, Result};

thread_local! {
    static LIFE: Arc<()> = Arc::default();
}

/// The thread that asked for some work, which another may come to run.
#[derive(Clone)]
pub struct Launcher(Weak<()>);

impl Launcher {
    pub fn this_thread() -> Self {
        Self(LIFE.try_with(Arc::downgrade).unwrap_or_default())
    }
}

struct Verdict {
    launcher: Weak<()>,
    /// `None` for a default stream, which all threads use.
    stream: Option<Handle>,
    error: Error,
}

/// Those that no synchronisation has returned yet.
#[derive(Default)]
pub struct Verdicts(Vec<Verdict>);

impl Verdicts {
    pub fn add(
        &mut self,
        report: &LaunchReport,
        Launcher(launcher): Launcher,
        stream: Option<Handle>,
    ) {
        let Some(Finding {
            kind,
            message,
            site,
            ..
        }) = report.findings.first()
        else {
            return;
        };
        if (self.0.iter()).any(|known| known.launcher.ptr_eq(&launcher) && known.stream == stream) {
            return;
        }
        let cause = format!(
            "the simulator found a mistake in `{}`, at {}: {message}\nStandard error has the whole \
             finding. To carry on regardless, set WARPLAB_ALLOW={kind}",
            report.kernel, site.location
        );
        let error = Error::new(status::LAUNCH_FAILED, cause);
        self.0.push(Verdict {
            launcher,
            stream,
            error,
        });
    }

    /// This thread has waited, for `stream` or for more.
    pub fn pass(&mut self, stream: Option<Handle>) -> Result {
        let Launcher(waiter) = Launcher::this_thread();
        let is_due = |verdict: &mut Verdict| {
            verdict.launcher.ptr_eq(&waiter)
                || verdict.launcher.strong_count() == 0
                || stream.is_some() && verdict.stream == stream
        };
        let due: Vec<_> = self.0.extract_if(.., is_due).collect();
        due.into_iter().next().map_or(Ok(()), |it| Err(it.error))
    }
}
