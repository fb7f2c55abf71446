#version 330
uniform int mode;
void main() {
    if (mode) {} // error: the condition of 'if' must be bool, not int
    while (1.0) {} // error: the condition of a loop
    do {} while (mode); // error: the condition of a loop
    break; // error: only valid in a loop or a switch
    switch (mode) {
    case 1:
        continue; // error: only valid in a loop
    case 2 - 1: // error: already has the label 1
    case 3u: // error: must be int, not uint
    case mode: // error: constant expression
    default:
    default: // error: already has a 'default'
        switch (mode) { case 1: break; }
    }
    switch (1.5) { case 1: break; } // error: 'switch' takes an integer
}
