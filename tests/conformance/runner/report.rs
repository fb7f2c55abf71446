//! The scores, and how they compare with the list of expectations.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;

use crate::canvas::Backend;
use crate::case::{Case, Outcome, Suite};

/// What is expected of some cases, each known by the end of its name.
pub struct Expectations(Vec<(&'static str, Expectation)>);

#[derive(Clone, Copy)]
enum Expectation {
    /// For this reason.
    Fails(&'static str),
    IsSkipped,
    /// With these words in the log.
    DoesNotLink(&'static str),
}

fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

impl Expectations {
    pub fn parse(list: &'static str, backend: Backend) -> Result<Self> {
        let mut entries = Vec::new();
        for line in list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (name, expectation) = match line.split('\t').collect::<Vec<_>>()[..] {
                ["skip", name] => (name, Expectation::IsSkipped),
                ["link", name, cause] => (name, Expectation::DoesNotLink(cause)),
                ["both", name, reason] => (name, Expectation::Fails(reason)),
                ["avx2", name, reason] if backend == Backend::Software && has_avx2() => {
                    (name, Expectation::Fails(reason))
                }
                ["avx2", _, _] => continue,
                [failing, name, reason] => match Backend::from_str(failing, false).map_err(|error| anyhow!(error))? {
                    failing if failing == backend => (name, Expectation::Fails(reason)),
                    _ => continue,
                },
                _ => bail!("an expectation needs a kind, a name and, but for a skip, a reason: {line}"),
            };
            entries.push((name, expectation));
        }
        Ok(Self(entries))
    }

    fn of(&self, case: &Case) -> Option<Expectation> {
        let names_it =
            |name| case.name.strip_suffix(name).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'));
        self.0.iter().find(|(name, _)| names_it(name)).map(|&(_, expectation)| expectation)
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
            Outcome::Passed | Outcome::Refused(_) => self.passed += 1,
            Outcome::Failed(_) => self.failed += 1,
            Outcome::Skipped(_) => self.skipped += 1,
        }
    }
}

pub struct Report {
    known: Expectations,
    verbose: bool,
    findings: Vec<String>,
    surprises: u32,
    skips: BTreeMap<String, u32>,
    suites: BTreeMap<Suite, Tally>,
    total: Tally,
}

impl Report {
    pub fn new(known: Expectations, verbose: bool) -> Self {
        let (findings, skips, suites, total) = Default::default();
        Self { known, verbose, findings, surprises: 0, skips, suites, total }
    }

    pub fn add(&mut self, case: &Case, outcome: &Outcome) {
        let (name, expectation) = (&case.name, self.known.of(case));
        if let (Outcome::Refused(log), Some(Expectation::DoesNotLink(cause))) = (outcome, expectation)
            && !log.contains(cause)
        {
            return self.add(case, &Outcome::Failed(format!("fails to link, but not by '{cause}': {log}")));
        }
        self.suites.entry(case.suite).or_default().count(outcome);
        self.total.count(outcome);
        match (outcome, expectation) {
            (Outcome::Passed, None) | (Outcome::Refused(_), Some(Expectation::DoesNotLink(_))) => {}
            (Outcome::Refused(log), None) => {
                self.findings.push(format!("unchecked {name}: {}", log.replace('\n', ": ")));
            }
            (Outcome::Passed | Outcome::Refused(_), Some(_)) => {
                self.surprise(format!("CHANGED {name}: take it out of expected.tsv"));
            }
            (Outcome::Failed(_), Some(Expectation::Fails(reason))) if !self.verbose => {
                self.findings.push(format!("known {name}: {reason}"))
            }
            (Outcome::Failed(detail), _) => {
                let lines: Vec<_> = detail.lines().take(if self.verbose { usize::MAX } else { 3 }).collect();
                self.findings.push(format!("FAIL {name}\n    {}", lines.join("\n    ")));
                self.surprises += u32::from(!matches!(expectation, Some(Expectation::Fails(_))));
            }
            (Outcome::Skipped(reason), _) => {
                *self.skips.entry(reason.clone()).or_default() += 1;
                match expectation {
                    Some(Expectation::IsSkipped) => {
                        self.findings.extend(self.verbose.then(|| format!("skip {name}: {reason}")))
                    }
                    _ => self.surprise(format!("SKIP {name}: {reason}")),
                }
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

    const LIST: &str = "both\ta/old.frag\twhy\nvirgl\thost.frag\twhy\nskip\todd.frag\nlink\tbad.frag\tmissing varying";

    fn report(name: &str, outcome: &Outcome) -> Report {
        let known = Expectations::parse(LIST, Backend::Software).unwrap();
        let mut report = Report::new(known, false);
        report.add(&Case::new(name, Suite::Valid, |_| Ok(())), outcome);
        report
    }

    #[test]
    fn only_a_listed_skip_is_expected() {
        let skipped = Outcome::Skipped("why".into());
        assert!(report("/odd.frag", &skipped).is_as_expected());
        assert!(!report("/new.frag", &skipped).is_as_expected());
        assert!(!report("/a/old.frag", &skipped).is_as_expected());
    }

    #[test]
    fn a_link_must_fail_by_its_listed_cause() {
        assert!(report("/bad.frag", &Outcome::Refused("missing varying: v".into())).is_as_expected());
        let wrong = report("/bad.frag", &Outcome::Refused("missing main".into()));
        assert!(!wrong.is_as_expected() && wrong.to_string().ends_with("\n0 passed, 1 failed, 0 skipped\n"));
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
