#version 120
struct Layer { float weight; sampler2D maps[3]; };
uniform int zero, one;
uniform Layer layers[2];
uniform sampler2D spare[];
int failed = 0;
#define CHECK(condition) if (!(condition) && failed == 0) failed = __LINE__

int unit(sampler2D map) { return int(texture2D(map, vec2(0.5)).r * 255.0 + 0.5); }
int units(sampler2D a, sampler2D b) { return 10 * unit(a) + unit(b); }
int of_layer(Layer layer, int map) { return unit(layer.maps[map]) + int(layer.weight); }

void main() {
    CHECK(unit(layers[1].maps[0]) == 3 && unit(spare[0]) == 6 && unit(spare[1]) == 7);
    CHECK(unit(layers[one].maps[2 * one]) == 5 && unit(layers[zero].maps[1]) == 1);
    CHECK(units(layers[0].maps[2 * one], layers[one].maps[1]) == 24);
    CHECK(of_layer(layers[one], one) == 4);
    CHECK(unit(layers[9 * one].maps[-one]) == 3);
    gl_FragColor = vec4(failed / 255.0, 0, 0, 1);
}
