layout(location = 1) in vec2 a;
layout(location = 1) in vec2 b; // error: location conflict
uniform float gain;
uniform float gain; // error: duplicate symbol

float again(float x) { return again(x); } // error: recursion is not supported
float peek() { return local; } // error: unknown identifier
float wrong() { return a; } // error: type mismatch

void main() {
    float local = again(peek() + wrong());
    const float fixed = 1.0;
    in float late; // error: only valid at global scope
    local = a.z; // error: invalid swizzle
    local = nowhere(1.0); // error: unknown function
    local = a; // error: type mismatch
    local = local / 0.0; // error: division by zero
    fixed = 2.0; // error: cannot assign to const
    gain = 2.0; // error: invalid assignment
    gl_Position = gl_FragCoord; // error: only valid in a fragment shader
    discard; // error: discard is only valid in a fragment shader
}
