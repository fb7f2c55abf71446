#version 130
layout(std140) uniform Paint { vec4 shade; }; // error: or '#extension GL_ARB_uniform_buffer_object : enable'
layout(location = 0) out vec4 color; // error: or '#extension GL_ARB_explicit_attrib_location : enable'
layout(binding = 0) uniform sampler2D map; // error: it needs '#extension GL_ARB_shading_language_420pack : enable'
