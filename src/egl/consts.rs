//! EGL's numbers, without their prefix.

pub const FALSE: i32 = 0;
pub const TRUE: i32 = 1;
pub const DONT_CARE: i32 = -1;
pub const UNKNOWN: i32 = -1;

// Attributes of configs, and their values.
pub const BUFFER_SIZE: i32 = 0x3020;
pub const ALPHA_SIZE: i32 = 0x3021;
pub const BLUE_SIZE: i32 = 0x3022;
pub const GREEN_SIZE: i32 = 0x3023;
pub const RED_SIZE: i32 = 0x3024;
pub const DEPTH_SIZE: i32 = 0x3025;
pub const STENCIL_SIZE: i32 = 0x3026;
pub const CONFIG_CAVEAT: i32 = 0x3027;
pub const CONFIG_ID: i32 = 0x3028;
pub const LEVEL: i32 = 0x3029;
pub const MAX_PBUFFER_HEIGHT: i32 = 0x302a;
pub const MAX_PBUFFER_PIXELS: i32 = 0x302b;
pub const MAX_PBUFFER_WIDTH: i32 = 0x302c;
pub const NATIVE_RENDERABLE: i32 = 0x302d;
pub const NATIVE_VISUAL_ID: i32 = 0x302e;
pub const NATIVE_VISUAL_TYPE: i32 = 0x302f;
pub const SAMPLES: i32 = 0x3031;
pub const SAMPLE_BUFFERS: i32 = 0x3032;
pub const SURFACE_TYPE: i32 = 0x3033;
pub const TRANSPARENT_TYPE: i32 = 0x3034;
pub const TRANSPARENT_BLUE_VALUE: i32 = 0x3035;
pub const TRANSPARENT_GREEN_VALUE: i32 = 0x3036;
pub const TRANSPARENT_RED_VALUE: i32 = 0x3037;
pub const BIND_TO_TEXTURE_RGB: i32 = 0x3039;
pub const BIND_TO_TEXTURE_RGBA: i32 = 0x303a;
pub const MIN_SWAP_INTERVAL: i32 = 0x303b;
pub const MAX_SWAP_INTERVAL: i32 = 0x303c;
pub const LUMINANCE_SIZE: i32 = 0x303d;
pub const ALPHA_MASK_SIZE: i32 = 0x303e;
pub const COLOR_BUFFER_TYPE: i32 = 0x303f;
pub const RENDERABLE_TYPE: i32 = 0x3040;
pub const MATCH_NATIVE_PIXMAP: i32 = 0x3041;
pub const CONFORMANT: i32 = 0x3042;
pub const RGB_BUFFER: i32 = 0x308e;
pub const PBUFFER_BIT: i32 = 0x0001;
pub const WINDOW_BIT: i32 = 0x0004;
pub const SWAP_BEHAVIOR_PRESERVED_BIT: i32 = 0x0400;
pub const OPENGL_ES2_BIT: i32 = 0x0004;
pub const OPENGL_ES3_BIT: i32 = 0x00000040;

// Attributes of surfaces, and their values.
pub const HEIGHT: i32 = 0x3056;
pub const WIDTH: i32 = 0x3057;
pub const LARGEST_PBUFFER: i32 = 0x3058;
pub const TEXTURE_FORMAT: i32 = 0x3080;
pub const TEXTURE_TARGET: i32 = 0x3081;
pub const MIPMAP_TEXTURE: i32 = 0x3082;
pub const MIPMAP_LEVEL: i32 = 0x3083;
pub const RENDER_BUFFER: i32 = 0x3086;
pub const VG_COLORSPACE: i32 = 0x3087;
pub const VG_ALPHA_FORMAT: i32 = 0x3088;
pub const HORIZONTAL_RESOLUTION: i32 = 0x3090;
pub const VERTICAL_RESOLUTION: i32 = 0x3091;
pub const PIXEL_ASPECT_RATIO: i32 = 0x3092;
pub const SWAP_BEHAVIOR: i32 = 0x3093;
pub const MULTISAMPLE_RESOLVE: i32 = 0x3099;
pub const GL_COLORSPACE: i32 = 0x309d;
pub const NO_TEXTURE: i32 = 0x305c;
pub const BACK_BUFFER: i32 = 0x3084;
pub const SINGLE_BUFFER: i32 = 0x3085;
pub const COLORSPACE_SRGB: i32 = 0x3089;
pub const COLORSPACE_LINEAR: i32 = 0x308a;
pub const VG_ALPHA_FORMAT_NONPRE: i32 = 0x308b;
pub const VG_ALPHA_FORMAT_PRE: i32 = 0x308c;
pub const BUFFER_PRESERVED: i32 = 0x3094;
pub const BUFFER_DESTROYED: i32 = 0x3095;
pub const MULTISAMPLE_RESOLVE_DEFAULT: i32 = 0x309a;
pub const MULTISAMPLE_RESOLVE_BOX: i32 = 0x309b;

// Attributes of contexts, and their values.
pub const CONTEXT_CLIENT_TYPE: i32 = 0x3097;
pub const CONTEXT_MAJOR_VERSION: i32 = 0x3098;
pub const CONTEXT_MINOR_VERSION: i32 = 0x30fb;
pub const CONTEXT_FLAGS_KHR: i32 = 0x30fc;
pub const CONTEXT_OPENGL_DEBUG: i32 = 0x31b0;
pub const CONTEXT_OPENGL_DEBUG_BIT_KHR: i32 = 0x00000001;
pub const OPENGL_ES_API: i32 = 0x30a0;

// Other arguments.
pub const SUCCESS: i32 = 0x3000;
pub const NONE: i32 = 0x3038;
pub const VENDOR: i32 = 0x3053;
pub const VERSION: i32 = 0x3054;
pub const EXTENSIONS: i32 = 0x3055;
pub const CLIENT_APIS: i32 = 0x308d;
pub const DRAW: i32 = 0x3059;
pub const READ: i32 = 0x305a;
pub const CORE_NATIVE_ENGINE: i32 = 0x305b;
#[cfg(feature = "std")]
pub const PLATFORM_X11_EXT: i32 = 0x31d5;
#[cfg(feature = "std")]
pub const PLATFORM_X11_SCREEN_EXT: i32 = 0x31d6;
pub const PLATFORM_SURFACELESS_MESA: i32 = 0x31dd;
