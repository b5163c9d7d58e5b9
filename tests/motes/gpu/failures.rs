//! A device that refuses a kernel, runs out of memory, or is lost.

use std::{env, fs, process};

use bevy::render::{
    error_handler::{ErrorType, RenderErrorHandler, RenderErrorPolicy},
    renderer::RenderDevice,
};
use bevy_motes::{FallbackReason, GpuStats};

use super::{
    renderer::{STREAM, is_a_full_stream, until},
    *,
};
use crate::drawing::ONE;

/// The errors that have reached the app's handler.
#[derive(Resource, Default)]
struct Handled(Vec<ErrorType>);

/// The handler that the app's has replaced.
#[derive(Resource)]
struct Replaced(RenderErrorHandler);

#[test]
fn a_kernel_that_the_device_refuses_moves_effects_to_the_cpu() {
    // This is valid WGSL, so only the making of the pipeline fails, as it does in a driver.
    fn remove_entry_point(mut shaders: ResMut<Assets<Shader>>, mut is_done: Local<bool>) {
        let merge = shaders.iter().find(|(_, shader)| shader.path.ends_with("sort/merge.wgsl"));
        if let Some((id, _)) = merge.filter(|_| !*is_done) {
            shaders.insert(id, Shader::from_wgsl("fn nothing() {}", "empty.wgsl")).unwrap();
            *is_done = true;
        }
    }

    let mut studio = Studio::new();
    studio.init_resource::<Handled>().add_systems(Last, remove_entry_point);
    // The app sets its handler anew in every frame, and so after the effect has asked for the GPU.
    studio.add_systems(Update, |mut handler: ResMut<RenderErrorHandler>| {
        handler.0 = |error, main, _| {
            main.resource_mut::<Handled>().0.push(error.ty);
            RenderErrorPolicy::StopRendering
        };
    });
    let view = studio.view_2d();
    let square = format!("{ONE}, size: 2, look: Billboard(Square)");
    let effect = studio.play_on(Backend::Gpu, &one_emitter(&square));
    near(studio.shoot(&view).lit_area(), 4.0, 0.01);
    assert_eq!(studio.status(effect).fallback(), Some(FallbackReason::KernelRefused));
    assert_eq!(logged("kernels do not compile on this device:").len(), 1);
    assert_eq!(studio.world().resource::<Handled>().0, []);
}

fn lose_device(studio: &mut Studio) {
    studio.world().resource::<RenderDevice>().wgpu_device().destroy();
}

#[test]
fn effects_carry_on_on_the_device_that_replaces_a_lost_one() {
    let mut studio = Studio::new();
    studio.insert_resource(RenderErrorHandler(|_, _, _| RenderErrorPolicy::Recover(default())));
    let effect = studio.play_on(Backend::Gpu, &one_emitter(STREAM));
    let stars = "bursts: [50], lifetime: Forever, shape: Sphere(1)";
    let stars = studio.play_on(Backend::Gpu, &one_emitter(stars));
    studio.start();
    studio.run(0.6);
    let before = places(&studio.read_one(stars));
    studio.update();
    lose_device(&mut studio);
    until(&mut studio, |studio| !studio.get::<Playback>(effect).has_started());
    studio.start();
    is_a_full_stream(&studio.read_one(effect));
    assert_eq!((before.len(), places(&studio.read_one(stars))), (50, before));
}

#[test]
fn nothing_piles_up_once_the_renderer_has_stopped() {
    let mut studio = Studio::new();
    studio.insert_resource(RenderErrorHandler(|_, _, _| RenderErrorPolicy::StopRendering));
    let effect =
        studio.play_on(Backend::Gpu, &one_emitter(&format!("{STREAM}, capacity: 1000000")));
    studio.start();
    studio.run(0.6);
    let steady = studio.world().resource::<GpuStats>().memory;
    lose_device(&mut studio);
    studio.watch(10.0, |sim| assert!(sim.world().resource::<GpuStats>().memory <= steady));
    assert_eq!(studio.pool(effect).live(), 0);
    assert!(studio.should_exit().is_none());
}

/// The readback of the last frame is still on its way, and wgpu reports it as mapped.
#[test]
fn bevy_quits_by_default_when_the_device_is_lost_with_work_in_flight() {
    let mut studio = Studio::new();
    studio.init_resource::<Handled>();
    let fields = format!("{STREAM}, collision: (report_deaths: true), lights: (count: 1)");
    let effect = studio.play_on(Backend::Gpu, &one_emitter(&fields));
    studio.start();
    studio.run(0.1);

    // This handler comes after the wrapper, and passes its errors on to it.
    let replaced = RenderErrorHandler(studio.world().resource::<RenderErrorHandler>().0);
    studio.insert_resource(Replaced(replaced));
    studio.insert_resource(RenderErrorHandler(|error, main, render| {
        main.resource_mut::<Handled>().0.push(error.ty);
        main.resource::<Replaced>().0.0(error, main, render)
    }));
    studio.run(0.1);
    studio.update();
    lose_device(&mut studio);
    let emitter = studio.emitter(effect);
    assert!(read_particles(studio.world_mut(), emitter).is_none());
    studio.edit::<Playback>(effect).seek(2.0);
    studio.frame();
    assert_eq!(studio.world().resource::<Handled>().0, [ErrorType::DeviceLost]);
    assert_eq!(studio.should_exit(), Some(AppExit::error()));
    studio.run(0.1);
}

/// Limits this process's address space, from which a software driver takes its memory.
fn limit_memory(bytes: &str) {
    let arguments = [format!("--pid={}", process::id()), format!("--as={bytes}:")];
    assert!(process::Command::new("prlimit").args(arguments).status().unwrap().success());
}

fn address_space() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let mut words = status.split_whitespace().skip_while(|&word| word != "VmSize:");
    1024 * words.nth(1).unwrap().parse::<u64>().unwrap()
}

/// It runs again in a process of its own, since the limit would hit the other tests.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's limits")]
fn effects_move_to_the_cpu_when_the_device_runs_out_of_memory() {
    if env::var_os("MOTES_TEST_ALONE").is_none() {
        let mut alone = process::Command::new(env::current_exe().unwrap());
        alone.arg("the_device_runs_out_of_memory").env("MOTES_TEST_ALONE", "1");
        // A real GPU has memory of its own, so this asks for Mesa's software driver.
        let output = alone.env("WGPU_FORCE_FALLBACK_ADAPTER", "1").output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert!(out.contains("1 passed"), "{out}{errors}");
        return;
    }

    let mut studio = Studio::new();
    let small = studio.play_on(Backend::Gpu, &one_emitter(STREAM));
    studio.start();
    studio.run(0.2);
    // Its two arenas and its instances take 390 MB.
    let burst = "bursts: [2500000], capacity: 2500000, lifetime: 9";
    let large = studio.play_on(Backend::Gpu, &one_emitter(burst));
    limit_memory(&(address_space() + (100 << 20)).to_string());
    studio.frame();
    limit_memory("unlimited");
    studio.frame();
    studio.frame();
    studio.start();
    assert!(studio.should_exit().is_none());
    for effect in [small, large] {
        assert_eq!(studio.status(effect).fallback(), Some(FallbackReason::OutOfMemory));
    }
    assert_eq!(studio.pool(large).len(), 2_500_000);

    studio.world_mut().despawn(large);
    let later = studio.play_on(Backend::Gpu, &one_emitter(STREAM));
    studio.start();
    studio.run(0.6);
    is_a_full_stream(&studio.read_one(later));
    is_a_full_stream(studio.pool(small));
}
