fn drag_update(params: DragParams, p: ptr<function, Particle>, force: ForceContext) {
    add_drag(force, number(force, params.rate));
}
