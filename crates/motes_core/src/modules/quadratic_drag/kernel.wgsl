fn quadratic_drag_update(params: QuadraticDragParams, p: ptr<function, Particle>, force: ForceContext) {
    let start = length(in_world(force, force.step.start_velocity));
    let reached = length(in_world(force, p.velocity));
    let k = number(force, params.coefficient);
    let z = k * start * seconds(force);
    let series = ((z * -0.2 + 0.25) * z - 1.0 / 3.0) * z + 0.5;
    let g = select((z - log(z + 1.0)) / max(z * z, 0.01), series, z < 0.1);
    add_drag(force, k * max(start + g * ((reached - start) * force.step.share - start * z), 0.0));
}
