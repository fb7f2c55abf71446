//! The start and the ends of loops and of the shader, where a loop that was cut short is reported.
//!
//! Our own counter of rounds has an output. But llvmpipe may end a loop first, behind its compiler's back. A count
//! of rounds then has reached the host's limit or, where it is only handed out at a break, seems not to have risen.
//!
//! A discard is put off until after the report, since a loop that ended early may be its cause.

use super::OVERRUN_OFFSET;
use super::body::Body;
use super::operand::{File, Register, Source};
use crate::csir::Error;

// The lanes of the register that keeps watch.
const ROUNDS: u8 = 0;
const IS_CUT: u8 = 1;
const IS_DISCARDED: u8 = 2;

fn lane(register: Register, lane: u8) -> Source {
    register.source(4).spread(lane)
}

impl Body<'_, '_, '_> {
    pub fn begin_watch(&mut self) -> Result<(), Error> {
        if !self.interface.options.reports_overruns {
            return Ok(());
        }
        let watch = *self.watch.insert(File::Temporary.at(self.temporaries.registers.reserve(1)?));
        let zero = self.immediates.words(&[0])?.spread(0);
        writeln!(self.text, "MOV {watch}, {zero}")
    }

    pub fn report_overrun_if(&mut self, condition: Source) -> Result<(), Error> {
        if self.watch.is_none() {
            return Ok(());
        }
        let offset = self.immediates.words(&[OVERRUN_OFFSET])?.spread(0);
        let one = self.immediates.words(&[1])?.spread(0);
        let word = File::Buffer.at(0).lane(0);
        writeln!(self.text, "UIF {}\nSTORE {word}, {offset}, {one}\nENDIF", condition.spread(0))
    }

    /// Where the count is kept that the innermost loop started with.
    fn rounds_before(&mut self) -> Result<Register, Error> {
        let depth = self.loop_depth as usize - 1;
        if self.loop_marks.len() == depth {
            self.loop_marks.push(File::Temporary.at(self.temporaries.registers.reserve(1)?))?;
        }
        Ok(self.loop_marks[depth])
    }

    pub fn begin_loop(&mut self) -> Result<(), Error> {
        self.loop_depth += 1;
        let Some(watch) = self.watch else { return writeln!(self.text, "BGNLOOP") };
        let (before, rounds) = (self.rounds_before()?, lane(watch, ROUNDS));
        let one = self.immediates.words(&[1])?.spread(0);
        writeln!(self.text, "MOV {before}, {rounds}\nBGNLOOP\nUADD {}, {rounds}, {one}", watch.lane(ROUNDS))?;
        if self.discards { writeln!(self.text, "UIF {}\nBRK\nENDIF", lane(watch, IS_DISCARDED)) } else { Ok(()) }
    }

    pub fn end_loop(&mut self) -> Result<(), Error> {
        writeln!(self.text, "ENDLOOP")?;
        if let Some(watch) = self.watch {
            let before = self.rounds_before()?;
            writeln!(self.text, "USGE {before}, {before}, {}", lane(watch, ROUNDS))?;
            writeln!(self.text, "OR {}, {}, {before}", watch.lane(IS_CUT), lane(watch, IS_CUT))?;
        }
        self.loop_depth -= 1;
        Ok(())
    }

    pub fn discard(&mut self) -> Result<(), Error> {
        let Some(watch) = self.watch else { return writeln!(self.text, "KILL") };
        let yes = self.immediates.words(&[u32::MAX])?.spread(0);
        writeln!(self.text, "MOV {}, {yes}", watch.lane(IS_DISCARDED))
    }

    pub fn end(&mut self) -> Result<(), Error> {
        if let Some(watch) = self.watch {
            if let Some(limit) = self.interface.options.host_rounds {
                let limit = self.immediates.words(&[limit])?.spread(0);
                writeln!(self.text, "USGE {}, {}, {limit}", watch.lane(ROUNDS), lane(watch, ROUNDS))?;
                self.report_overrun_if(lane(watch, ROUNDS))?;
            }
            self.report_overrun_if(lane(watch, IS_CUT))?;
            if self.discards {
                writeln!(self.text, "UIF {}\nKILL\nENDIF", lane(watch, IS_DISCARDED))?;
            }
        }
        writeln!(self.text, "END")
    }
}
