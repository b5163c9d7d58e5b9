//! How a particle's fields are packed into rows. These tests need no device.

#[allow(dead_code, reason = "the back end uses the rest")]
#[path = "../../../crates/motes_gpu/src/layout/fields.rs"]
mod fields;

use motes_core::particles::{Attribute, Initial, Presence};

use self::fields::{Field, Fields, Kind, PACKING, PackedRow, ROW_WORDS, pack};

/// Checks that no two fields share a word or leave their row, and returns the fields.
fn checked<'a>(rows: impl IntoIterator<Item = &'a PackedRow>) -> Vec<&'a Field> {
    let mut fields = Vec::new();
    for row in rows {
        let mut is_taken = [false; ROW_WORDS];
        for (first, field) in &row.fields {
            let words = &mut is_taken[*first..first + field.kind.words()];
            assert!(!words.contains(&true), "{} overlaps another field", field.name);
            assert!(row.all.intersects(field.id));
            words.fill(true);
            fields.push(field);
        }
    }
    fields
}

#[test]
fn every_attribute_has_words_of_its_own_and_a_plain_particle_takes_48_bytes() {
    let fields = checked(PACKING.plain.iter().chain(&PACKING.extra));
    for attribute in Attribute::ALL {
        let own = fields.iter().filter(|field| field.name == attribute.name());
        let words: Vec<usize> = own.map(|field| field.kind.words()).collect();
        assert_eq!(words, [attribute.element().words()], "{attribute:?}");
    }
    assert_eq!(PACKING.plain_rows() * 16, 48);
}

#[test]
fn a_pool_has_only_the_rows_of_the_fields_that_it_stores() {
    for &attribute in Attribute::ALL {
        let stored = PACKING.to_store(Fields::default(), attribute.into());
        let is_plain = attribute.presence() == Presence::Always || attribute == Attribute::Color;
        assert_eq!(PACKING.width(stored), u32::from(!is_plain), "{attribute:?}");
        let kept = PACKING.to_store(stored, Fields::default());
        let lasts = !is_plain && attribute.presence() == Presence::OnceNeeded;
        assert_eq!(kept.intersects(attribute.into()), lasts, "{attribute:?}");
    }
}

#[test]
fn a_long_table_is_packed_without_gaps() {
    let rows = pack((0..60).map(|nth| Field {
        id: Fields(1 << nth),
        name: format!("field {nth}"),
        kind: if nth < 30 { Kind::Vec3 } else { Kind::Float },
        presence: Presence::WhileNeeded,
        initial: Initial::Zero,
    }));
    assert_eq!((checked(&rows).len(), rows.len()), (60, 30));
}
