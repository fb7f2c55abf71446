#version 330
in int count; // error: must be 'flat'
flat in bool flag; // error: cannot be of type bool
out mat2 pair; // error: only numbers and vectors
flat out vec4 level; // error: 'flat' is not allowed on a fragment output
in flat int late; // error: 'flat' must come before 'in'
in vec4 given = vec4(0); // error: cannot have an initializer
attribute vec4 corner; // error: only valid in a vertex shader
layout(location = 1) in vec4 placed; // error: 'location' is not allowed on a fragment input
layout(locaton = 1) out vec4 misspelt; // error: did you mean 'location'?
sampler2D loose; // error: only a uniform or a parameter
uniform sampler2D maps[2];
uniform Camera { mat4 view; sampler2D sky; } camera; // error: cannot hold a sampler
uniform Light { vec3 direction; } lights[2];
uniform Light { vec3 tint; }; // error: duplicate symbol 'Light'
in Surface { vec3 normal; flat int material; float weights[]; };
out Colors { vec4 first; }; // error: cannot be in a block
layout(origin_upper_left) in vec4 gl_FragCoord;
in vec4 gl_FragCoord; // error: another layout
out vec4 color;

void main() {
    uniform float local; // error: only valid at global scope
    color = texture(maps[material], normal.xy) * weights[2]; // error: an array of samplers
    color.rgb = lights[material].direction; // error: an array of uniform blocks
    color = textureOffset(maps[0], normal.xy, ivec2(material)); // error: must be a constant expression
    gl_FragColor = color; // error: either its own outputs or gl_FragColor
}
