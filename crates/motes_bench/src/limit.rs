//! The least that a step could cost: one thread reads and writes seven columns once.

use std::hint::black_box;

use crate::measure::{Side, milliseconds};

struct Columns([Vec<f32>; 7]);

pub fn columns(length: u32) -> Box<dyn Side> {
    Box::new(Columns([(); 7].map(|()| vec![1.0; length as usize])))
}

impl Side for Columns {
    fn name(&self) -> &'static str {
        "seven columns"
    }

    fn frame(&mut self) -> f64 {
        milliseconds(|| {
            for column in black_box(&mut self.0) {
                column.iter_mut().for_each(|number| *number += 1.0);
            }
        })
    }

    fn evidence(&mut self) -> String {
        format!("{} long", self.0[0].len())
    }
}
