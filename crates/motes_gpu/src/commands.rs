//! The GPU's work as plain data. The main world records it, and the executor carries it out.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use bevy::{prelude::*, render::render_resource::Buffer};

use crate::{
    buffers::sizes::{Row, Sizes},
    kernels::Kernel,
    layout::{GROUP, Job, Span, Words},
};

/// The words from one [`Job`] to the next. No device aligns a uniform to more than these 256 bytes.
pub const JOB_STRIDE: usize = 64;

/// A one-shot channel for the words of a readback. It gets `None` if they are lost with the device.
pub type Reply = Arc<OnceLock<Option<Vec<u32>>>>;

pub enum Command {
    /// Makes the buffers, or changes their sizes.
    Resize(Sizes),
    /// Drops the buffers.
    Free,
    UploadTables(Vec<Row>),
    /// Clears the dead mask that the next step writes, and the grid's buckets with it.
    ClearNextDeadMask,
    Pass(Pass),
    /// Gives the report so many bytes, and keeps its contents.
    ResizeReport(u64),
    /// Reads the start of the state back, and then the start of the report.
    ReadState {
        state_bytes: u64,
        report_bytes: u64,
        reply: Reply,
    },
    /// Reads some ranges of the current arena's rows back, one after another.
    ReadParticles {
        rows: Vec<Range<u32>>,
        reply: Reply,
    },
}

/// What a pass binds as `output` and `scratch`.
pub enum Output {
    NextArena,
    Report,
    /// The renderer binds the instances before the pass runs, so the render world makes these two.
    Instances {
        instances: Buffer,
        sorting: Buffer,
    },
}

#[derive(Clone, Copy)]
pub struct Dispatch {
    pub kernel: Kernel,
    pub job: Job,
}

/// A compute pass.
pub struct Pass {
    /// Its parameter buffer, in [`CommandList::words`]. That ends with a [`Job`] for each dispatch.
    pub words: Range<usize>,
    /// Its range of [`CommandList::dispatches`].
    pub dispatches: Range<usize>,
    /// The dispatch before which the current and the next arena change places.
    pub swap_at: Option<usize>,
    pub output: Output,
}

/// Commands in the order in which they must run. A list is cleared and used again.
#[derive(Default)]
pub struct CommandList {
    pub commands: Vec<Command>,
    pub words: Vec<u32>,
    pub dispatches: Vec<Dispatch>,
}

impl CommandList {
    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    pub fn clear(&mut self) {
        self.commands.clear();
        self.words.clear();
        self.dispatches.clear();
    }
}

/// A compute pass while it is written: its parameters, and the kernels that read them.
#[derive(Default)]
pub struct PassBuilder {
    words: Vec<u32>,
    dispatches: Vec<Dispatch>,
    swap_at: Option<usize>,
}

impl PassBuilder {
    /// Makes room for some records, and returns their address.
    pub fn reserve<R: Words>(&mut self, count: usize) -> u32 {
        let address = self.words.len();
        self.words.resize(address + count * R::COUNT, 0);
        address as u32
    }

    /// Writes the `nth` record from an address.
    pub fn set<R: Words>(&mut self, address: u32, nth: usize, record: &R) {
        record.write(&mut self.words[address as usize + nth * R::COUNT..][..R::COUNT]);
    }

    /// Adds a record, and returns its address.
    pub fn push<R: Words>(&mut self, record: R) -> u32 {
        let address = self.reserve::<R>(1);
        self.set(address, 0, &record);
        address
    }

    /// Lets `write` append a record, and returns its address if it did.
    pub fn push_with(&mut self, write: impl FnOnce(&mut Vec<u32>) -> bool) -> Option<u32> {
        let address = self.words.len() as u32;
        write(&mut self.words).then_some(address)
    }

    /// Adds records one after another.
    pub fn list<R: Words>(&mut self, records: impl IntoIterator<Item = R>) -> Span {
        let mut span = Span { start: self.words.len() as u32, count: 0 };
        for record in records {
            self.push(record);
            span.count += 1;
        }
        span
    }

    /// Dispatches a kernel with a thread for each of `items`. That may be an estimate, since the
    /// threads loop until all the items are done.
    pub fn dispatch(&mut self, kernel: Kernel, items: u32, job: Job) {
        let threads = items.div_ceil(GROUP).clamp(1, u16::MAX.into()) * GROUP;
        self.dispatches.push(Dispatch { kernel, job: Job { threads, ..job } });
    }

    /// Dispatches a kernel that is written for a single workgroup.
    pub fn dispatch_one_group(&mut self, kernel: Kernel, job: Job) {
        self.dispatch(kernel, GROUP, job);
    }

    /// Drops what has been written.
    pub fn clear(&mut self) {
        self.words.clear();
        self.dispatches.clear();
        self.swap_at = None;
    }

    /// The kernels after this read the arena that those before it wrote.
    pub fn swap_arenas(&mut self) {
        debug_assert!(self.swap_at.is_none(), "a pass swaps the arenas at most once");
        self.swap_at = Some(self.dispatches.len());
    }
}

/// The commands that the main world has recorded, and not yet handed over.
#[derive(Resource, Default)]
pub struct Recorder {
    /// The pass that is being written.
    pub pass: PassBuilder,
    list: CommandList,
    /// The steps in `list`.
    pub steps: u32,
    /// Whether a step has been recorded since the last readback was.
    pub has_stepped: bool,
    /// Whether one of those steps wanted more memory than the device allows.
    pub was_full: bool,
    /// The dispatches of this frame, including those that have been handed over.
    pub dispatch_count: usize,
}

impl Recorder {
    pub fn push(&mut self, command: Command) {
        self.list.commands.push(command);
    }

    /// Adds [`Self::pass`] to the list, and leaves it empty. It is dropped instead if its parameters
    /// take more than `max_rows`. Returns whether it was added.
    pub fn end_pass(&mut self, output: Output, sizes: &Sizes, max_rows: u32) -> bool {
        let PassBuilder { words, dispatches, swap_at } = &mut self.pass;
        let first_job = words.len().next_multiple_of(JOB_STRIDE);
        words.resize(first_job + dispatches.len() * JOB_STRIDE, 0);
        for (nth, dispatch) in dispatches.iter().enumerate() {
            let job = Job {
                capacity: sizes.capacity,
                extra_rows: sizes.extra_rows,
                events_at: sizes.scratch_rows,
                event_capacity: sizes.event_capacity,
                ..dispatch.job
            };
            job.write(&mut words[first_job + nth * JOB_STRIDE..][..JOB_STRIDE]);
        }

        let swap_at = swap_at.take();
        if words.len() / 4 > max_rows as usize {
            self.pass.clear();
            return false;
        }
        self.dispatch_count += dispatches.len();
        self.list.commands.push(Command::Pass(Pass {
            words: append(&mut self.list.words, words),
            dispatches: append(&mut self.list.dispatches, dispatches),
            swap_at,
            output,
        }));
        true
    }

    /// Moves the commands into an empty list.
    pub fn hand_over(&mut self, into: &mut CommandList) {
        debug_assert!(into.is_empty(), "earlier commands have not run");
        std::mem::swap(&mut self.list, into);
        self.steps = 0;
    }
}

/// Moves `items` to the end of a list, and returns where they are in it.
fn append<T>(list: &mut Vec<T>, items: &mut Vec<T>) -> Range<usize> {
    let start = list.len();
    list.append(items);
    start..list.len()
}
