//! How a particle is drawn, beyond its size, its rotation and its colour.

use bevy_color::{ColorToComponents, LinearRgba, Srgba};
use bevy_math::{Quat, Vec3, Vec4};

use super::{attribute::Attribute, color::Rgba8, custom::CUSTOM_WORDS, view::Columns};

impl Columns<'_> {
    /// What multiplies the drawn size of particle `index`, along each of its own axes.
    pub fn scale_of(&self, index: usize) -> Vec3 {
        let (scale, swell) = self.scale_factors_of(index);
        scale * swell
    }

    /// The same as two factors: one for each axis, and one for them all.
    #[doc(hidden)]
    pub fn scale_factors_of(&self, index: usize) -> (Vec3, f32) {
        let [swell] = self.extra_of(Attribute::Swell, index);
        (self.extra_of(Attribute::Scale, index).into(), swell)
    }

    /// Its emitter's [`stretched_up`](crate::pose::Pose::stretched_up) at its birth.
    #[doc(hidden)]
    pub fn stretched_up_of(&self, index: usize) -> Vec3 {
        if self.up[0].is_empty() { Vec3::Y } else { self.up.map(|axis| axis[index]).into() }
    }

    /// How particle `index` is turned in 3D, in the pool's space.
    pub fn orientation_of(&self, index: usize) -> Quat {
        Quat::from_array(self.extra_of(Attribute::Orientation, index))
    }

    /// The same, so many seconds earlier.
    #[doc(hidden)]
    pub fn earlier_orientation_of(&self, index: usize, seconds: f32) -> Quat {
        let mirror = self.mirror.get(index).map_or(0, |bits| bits >> 29);
        let [x, y, z] = [1, 2, 4].map(|bit| if mirror & bit == 0 { 1.0 } else { -1.0 });
        let signs = Vec3::new(y * z, z * x, x * y);
        let turned = Vec3::from(self.extra_of(Attribute::AngularVelocity, index)) * signs * seconds;
        self.orientation_of(index) * Quat::from_scaled_axis(-turned.map(f32::to_radians))
    }

    /// What multiplies its drawn colour, in sRGB, and the degrees by which the hue is then turned.
    #[doc(hidden)]
    pub fn shade_of(&self, index: usize) -> (Vec4, f32) {
        let [hue] = self.extra_of(Attribute::Hue, index);
        (self.extra_of(Attribute::Shade, index).into(), hue)
    }

    /// Its colour with both of those, as far as 8 bits can hold that.
    #[doc(hidden)]
    pub fn shaded_color_of(&self, index: usize) -> Rgba8 {
        let (color, (shade, hue)) = (self.color_of(index), self.shade_of(index));
        if shade == Vec4::ONE && hue == 0.0 {
            return color;
        }
        let shaded = Vec4::from(color.0.map(f32::from)) / 255.0 * shade;
        let light = LinearRgba::from(Srgba::from_vec4(shaded)).to_vec3();
        let turned = Quat::from_axis_angle(Vec3::ONE.normalize(), hue.to_radians()) * light;
        bevy_color::Color::from(LinearRgba::from_vec4(turned.max(Vec3::ZERO).extend(shaded.w)))
            .into()
    }

    /// The words of the attributes that its emitter declares.
    #[doc(hidden)]
    pub fn custom_of(&self, index: usize) -> [f32; CUSTOM_WORDS] {
        if self.extra(Attribute::Custom, 0).is_empty() {
            return [0.0; CUSTOM_WORDS];
        }
        let halves = [Attribute::Custom, Attribute::MoreCustom];
        bytemuck::cast(halves.map(|half| self.extra_of::<4>(half, index)))
    }

    /// At least the most that any particle's drawn size is multiplied by.
    #[doc(hidden)]
    pub fn greatest_scale(&self) -> f32 {
        let greatest = |attribute, word| {
            let column = self.extra(attribute, word);
            column.iter().fold(f32::from(column.is_empty()), |most, it| most.max(it.abs()))
        };
        let scale = Vec3::from([0, 1, 2].map(|axis| greatest(Attribute::Scale, axis)));
        scale.max_element() * greatest(Attribute::Swell, 0)
    }
}
