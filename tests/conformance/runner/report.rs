//! The scores, and how they compare with the list of known failures.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;

use crate::canvas::Backend;
use crate::case::{Case, Outcome, Suite};

/// The end of a case's name, and why it fails.
pub struct KnownFailures(Vec<(&'static str, &'static str)>);

fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

impl KnownFailures {
    pub fn parse(list: &'static str, backend: Backend) -> Result<Self> {
        let mut entries = Vec::new();
        for line in list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let [failing, name, reason] = line.split('\t').collect::<Vec<_>>()[..] else {
                bail!("a known failure needs a back end, a name and a reason: {line}");
            };
            let applies = match failing {
                "both" => true,
                "avx2" => backend == Backend::Software && has_avx2(),
                name => Backend::from_str(name, false).map_err(|error| anyhow!(error))? == backend,
            };
            if applies {
                entries.push((name, reason));
            }
        }
        Ok(Self(entries))
    }

    fn reason(&self, case: &Case) -> Option<&'static str> {
        let names_it =
            |name| case.name.strip_suffix(name).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'));
        self.0.iter().find(|(name, _)| names_it(name)).map(|&(_, reason)| reason)
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    passed: u32,
    failed: u32,
    skipped: u32,
}

impl Tally {
    fn count(&mut self, outcome: &Outcome) {
        match outcome {
            Outcome::Passed => self.passed += 1,
            Outcome::Failed(_) => self.failed += 1,
            Outcome::Skipped(_) => self.skipped += 1,
        }
    }
}

pub struct Report {
    known: KnownFailures,
    verbose: bool,
    findings: Vec<String>,
    surprises: u32,
    skips: BTreeMap<String, u32>,
    suites: BTreeMap<Suite, Tally>,
    total: Tally,
}

impl Report {
    pub fn new(known: KnownFailures, verbose: bool) -> Self {
        let (findings, skips, suites, total) = Default::default();
        Self { known, verbose, findings, surprises: 0, skips, suites, total }
    }

    pub fn add(&mut self, case: &Case, outcome: &Outcome) {
        self.suites.entry(case.suite).or_default().count(outcome);
        self.total.count(outcome);
        let name = &case.name;
        match (outcome, self.known.reason(case)) {
            (Outcome::Passed, None) => {}
            (Outcome::Passed, Some(_)) => self.surprise(format!("FIXED {name}: take it out of known-failures.tsv")),
            (Outcome::Failed(_), Some(reason)) if !self.verbose => {
                self.findings.push(format!("known {name}: {reason}"))
            }
            (Outcome::Failed(detail), known) => {
                let lines: Vec<_> = detail.lines().take(if self.verbose { usize::MAX } else { 3 }).collect();
                self.findings.push(format!("FAIL {name}\n    {}", lines.join("\n    ")));
                self.surprises += u32::from(known.is_none());
            }
            (Outcome::Skipped(reason), _) => {
                *self.skips.entry(reason.clone()).or_default() += 1;
                self.findings.extend(self.verbose.then(|| format!("skip {name}: {reason}")));
            }
        }
    }

    fn surprise(&mut self, finding: String) {
        self.findings.push(finding);
        self.surprises += 1;
    }

    pub fn is_as_expected(&self) -> bool {
        self.surprises == 0
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings.iter().try_for_each(|finding| writeln!(f, "{finding}"))?;
        self.skips.iter().try_for_each(|(reason, count)| writeln!(f, "skipped {count}: {reason}"))?;
        for (suite, &Tally { passed, failed, skipped }) in &self.suites {
            let all = passed + failed + skipped;
            writeln!(f, "{suite}: {passed} of {all} ({:.1}%)", 100.0 * f64::from(passed) / f64::from(all))?;
        }
        let Tally { passed, failed, skipped } = self.total;
        writeln!(f, "{passed} passed, {failed} failed, {skipped} skipped")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(name: &str, outcome: &Outcome) -> Report {
        let known = KnownFailures::parse("both\ta/old.frag\twhy\nvirgl\thost.frag\twhy", Backend::Software).unwrap();
        let mut report = Report::new(known, false);
        report.add(&Case::new(name, Suite::Valid, |_| Ok(())), outcome);
        report
    }

    #[test]
    fn only_a_listed_failure_is_expected_and_it_still_counts() {
        let failed = Outcome::Failed("wrong".into());
        assert!(report("/a/old.frag", &failed).is_as_expected());
        assert!(report("/a/old.frag", &failed).to_string().ends_with("\n0 passed, 1 failed, 0 skipped\n"));
        assert!(!report("/a/old.frag", &Outcome::Passed).is_as_expected());
        assert!(!report("/ba/old.frag", &failed).is_as_expected());
        assert!(!report("/host.frag", &failed).is_as_expected());
    }
}
