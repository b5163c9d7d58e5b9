fn vector_field_update(params: VectorFieldParams, p: ptr<function, Particle>, force: ForceContext) {
    let at = params.to_cells * vec4(force.position, 1.0);
    let is_inside = all(at >= vec3(-0.5)) && all(at <= params.cells - 0.5);
    var sum = vec3(0.0);
    for (var nth = 0u; nth < select(0u, 8u, is_inside || params.tiling); nth++) {
        let free = floor(at) + vec3f(corner_of(nth));
        let wrapped = select(free, free - floor((free + 0.5) / params.cells) * params.cells, params.tiling);
        let cell = vec3u(clamp(wrapped, vec3(0.0), params.cells - 1.0));
        let size = vec3u(params.cells);
        let top = cell.z / params.columns * size.y + size.y - 1u - cell.y;
        let pixel = (top * params.columns + cell.z % params.columns) * size.x + cell.x;
        let color = unpack4x8unorm(table_word(force, pixel));
        sum += (color.rgb * 255.0 - 128.0) * corner_weight(nth, at - floor(at));
    }
    accelerate(p, force, params.to_world * vec4(sum, 0.0) * number(force, params.strength));
}
