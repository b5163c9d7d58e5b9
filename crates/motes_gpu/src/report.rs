//! Asks the GPU for its counts, bounds, hits and lamps, and reads the answers when they have come.

use std::{
    collections::VecDeque,
    sync::{Arc, OnceLock},
};

use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};
use motes_core::{effect::ParticleLights, step::Bounds};
use motes_ecs::EmitterState;
use wgpu::{Buffer, BufferDescriptor, BufferUsages, MapMode};

use crate::{
    engine::{Engine, Gpu},
    kernels::Kernel,
    layout::{Job, Lamps, MAX_LAMPS, MAX_NOTES, NoteKind, SURVEYED, Span},
    roster::{Progress, Ticket},
    script::{Output, Script},
};

/// No more are asked for while so many are on their way.
const MAX_WAITING: usize = 4;

/// `State` of `memory.wgsl` starts with this, and goes on with its notes, lamps and censuses.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    private: [u32; 7],
    note_count: u32,
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Note {
    kind: u32,
    slot: u32,
    pub key: u32,
    pub words: [u32; 9],
}

impl Note {
    pub fn is(&self, kind: NoteKind) -> bool {
        self.kind == kind as u32
    }

    pub fn number(&self, at: usize) -> f32 {
        f32::from_bits(self.words[at])
    }

    pub fn vector(&self, at: usize) -> Vec3 {
        Vec3::from([0, 1, 2].map(|axis| self.number(at + axis)))
    }
}

/// What the GPU keeps of one pool.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Census {
    pub start: u32,
    /// The last step's dead included.
    pub count: u32,
    pub live: u32,
    planning: [u32; 6],
    pub next_key: u32,
    topping_up: [u32; 3],
    /// These two wrap.
    pub born: u32,
    pub dropped: u32,
    bounds: [u32; 7],
}

impl Census {
    pub fn bounds(&self) -> Bounds {
        // This undoes `ordered` of `math.wgsl`.
        let number =
            |word: u32| f32::from_bits(if word >> 31 == 1 { word ^ 1 << 31 } else { !word });
        let [left, down, back, x, y, z, size] = self.bounds.map(number);
        match self.live {
            0 => Bounds::default(),
            _ => Bounds { min: -Vec3::new(left, down, back), max: Vec3::new(x, y, z), size },
        }
    }
}

const NOTES_AT: usize = size_of::<Header>();
const POOLS_AT: usize = NOTES_AT + (MAX_NOTES + MAX_LAMPS) as usize * size_of::<Note>();

pub fn state_bytes(slots: u32) -> u64 {
    (POOLS_AT + slots as usize * size_of::<Census>()) as u64
}

/// A buffer that the CPU can read, once the GPU has filled it.
pub struct Parcel {
    pub buffer: Buffer,
    /// Whether it was mapped.
    arrival: Arc<OnceLock<bool>>,
}

impl Parcel {
    /// Copies `size` bytes from each of some offsets in a buffer.
    pub fn order(
        gpu: &mut Gpu,
        from: &Buffer,
        offsets: impl ExactSizeIterator<Item = u64>,
        size: u64,
    ) -> Self {
        let buffer = gpu.device.create_buffer(&BufferDescriptor {
            label: Some("motes report"),
            size: size * offsets.len() as u64,
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        for (nth, offset) in (0..).zip(offsets) {
            gpu.encoder().copy_buffer_to_buffer(from, offset, &buffer, nth * size, size);
        }
        let arrival = Arc::<OnceLock<bool>>::default();
        let bell = arrival.clone();
        gpu.encoder().map_buffer_on_submit(&buffer, MapMode::Read, .., move |result| {
            _ = bell.set(result.is_ok())
        });
        Self { buffer, arrival }
    }

    /// `None` while it is on its way, and false if it was lost.
    pub fn has_arrived(&self) -> Option<bool> {
        self.arrival.get().copied()
    }
}

struct Report {
    parcel: Parcel,
    /// The seats when it was asked for, in order of slot.
    seats: Vec<(Ticket, Progress)>,
    lamps: usize,
}

#[derive(Default)]
pub struct Reports {
    /// Whether a step has been taken since the last was asked for.
    pub is_due: bool,
    waiting: VecDeque<Report>,
    /// The hits and deaths that the game has not been told of.
    pub notes: Vec<(Ticket, Note)>,
    /// The latest lamps, if the game has not been told of them.
    pub lamps: Option<Vec<(Ticket, Note)>>,
}

pub fn survey(mut engine: ResMut<Engine>, lit: Query<(&EmitterState, &ParticleLights)>) {
    if !engine.reports.is_due || engine.reports.waiting.len() >= MAX_WAITING {
        return;
    }
    let mut used = 0;
    let lamps = lit.iter().filter_map(|(state, lights)| {
        let slot = state.gpu_slot()?;
        let places = Span { start: used, count: lights.count.min(MAX_LAMPS - used) };
        used += places.count;
        Some(Lamps { slot, places })
    });
    engine.ask_for_report(&lamps.collect::<Vec<_>>());
}

impl Engine {
    pub fn ask_for_report(&mut self, lamps: &[Lamps]) {
        let Self { gpu, roster, memory: Some(memory), reports, .. } = self else { return };
        let mut script = Script::default();
        let particles = roster
            .seats()
            .map(|seat| u64::from(seat.most))
            .sum::<u64>()
            .min(memory.capacity.into());
        script.run(Kernel::Measure, (particles as u32).div_ceil(SURVEYED), default());
        if !lamps.is_empty() {
            let list = script.list(lamps.iter().copied());
            script.run(
                Kernel::FollowLamps,
                list.count,
                Job { list: list.start, count: list.count, ..default() },
            );
        }
        script.perform(gpu, memory, Output::NextArena);

        let parcel =
            Parcel::order(gpu, &memory.state, [0].into_iter(), state_bytes(roster.slots()));
        gpu.encoder().clear_buffer(
            &memory.state,
            std::mem::offset_of!(Header, note_count) as u64,
            Some(4),
        );
        let seats = roster.seats().map(|seat| (seat.ticket, seat.progress)).collect();
        let lamps = lamps.iter().map(|it| it.places.count as usize).sum();
        reports.waiting.push_back(Report { parcel, seats, lamps });
        reports.is_due = false;
    }

    /// Takes in the reports that have arrived, and waits for none.
    pub fn hear_reports(&mut self) {
        while let Some(report) =
            self.reports.waiting.pop_front_if(|report| report.parcel.has_arrived().is_some())
        {
            if report.parcel.has_arrived() == Some(true) {
                self.hear(&report, &report.parcel.buffer.get_mapped_range(..));
            }
        }
    }

    fn hear(&mut self, report: &Report, bytes: &[u8]) {
        let censuses: &[Census] = bytemuck::cast_slice(&bytes[POOLS_AT..]);
        for &(ticket, progress) in &report.seats {
            if let Some(seat) = self.roster.get_mut(ticket) {
                seat.heard = Some((censuses[ticket.slot as usize], progress));
            }
        }

        let count = bytemuck::from_bytes::<Header>(&bytes[..NOTES_AT]).note_count;
        if count > MAX_NOTES {
            warn_once!(
                "GPU effects report at most {MAX_NOTES} hits and deaths in a frame; the rest send no message"
            );
        }
        let (notes, lamps) = bytemuck::cast_slice::<_, Note>(&bytes[NOTES_AT..POOLS_AT])
            .split_at(MAX_NOTES as usize);
        let owned = |note: &Note| {
            let place =
                report.seats.binary_search_by_key(&note.slot, |(ticket, _)| ticket.slot).ok()?;
            (!note.is(NoteKind::Empty)).then(|| (report.seats[place].0, *note))
        };
        self.reports.notes.extend(notes[..count.min(MAX_NOTES) as usize].iter().filter_map(owned));
        if report.lamps > 0 {
            self.reports.lamps = Some(lamps[..report.lamps].iter().filter_map(owned).collect());
        }
    }
}
