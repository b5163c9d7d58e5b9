fn drag_update(params: DragParams, p: ptr<function, Particle>, force: ForceContext) {
    p.velocity *= 1.0 - force.weight * params.lost;
}
