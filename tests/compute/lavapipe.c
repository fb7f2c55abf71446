/* Dispatches a SPIR-V compute shader on Mesa's lavapipe.
 *
 *   lavapipe SHADER X Y Z [KIND FILE]...
 *
 * Each file is the next binding of group 0, and is written back afterwards. Its KIND is `storage`, `uniform`, or
 * `FORMAT:WIDTH:HEIGHT` for an image with the VkFormat of that number.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), exit(1)))
#define VK(call) REQUIRE((call) == VK_SUCCESS)

enum { MOST_BINDINGS = 16, FIRST_BINDING_ARGUMENT = 5 };

typedef struct {
    const char *path;
    char *bytes, *mapped;
    /* A buffer is one row. */
    size_t rows, row_bytes, pitch;
    VkDescriptorType type;
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo view;
    VkImage image;
} Resource;

static const VkImageSubresourceRange WHOLE_IMAGE = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
static VkDevice device;

static char *read_file(const char *path, size_t *length) {
    FILE *file = fopen(path, "rb");
    REQUIRE(file && fseek(file, 0, SEEK_END) == 0);
    *length = (size_t)ftell(file);
    rewind(file);
    char *bytes = malloc(*length);
    REQUIRE(bytes && fread(bytes, 1, *length, file) == *length && fclose(file) == 0);
    return bytes;
}

static void open_device(void) {
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkInstance instance;
    VK(vkCreateInstance(&instance_info, NULL, &instance));
    VkPhysicalDevice found[16], lavapipe = NULL;
    uint32_t count = 16;
    VK(vkEnumeratePhysicalDevices(instance, &count, found));
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(found[i], &properties);
        if (strstr(properties.deviceName, "llvmpipe")) lavapipe = found[i];
    }
    REQUIRE(lavapipe);
    VkPhysicalDeviceFeatures features;
    vkGetPhysicalDeviceFeatures(lavapipe, &features);
    const float priority = 1;
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue, .pEnabledFeatures = &features};
    VK(vkCreateDevice(lavapipe, &info, NULL, &device));
}

/* Lavapipe has one type of memory, which the host sees. */
static VkDeviceMemory allocate(Resource *resource, VkMemoryRequirements needs) {
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size};
    VkDeviceMemory memory;
    VK(vkAllocateMemory(device, &info, NULL, &memory));
    VK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&resource->mapped));
    return memory;
}

static void make_buffer(Resource *resource) {
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = resource->row_bytes,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    VkMemoryRequirements needs;
    VK(vkCreateBuffer(device, &info, NULL, &resource->buffer.buffer));
    vkGetBufferMemoryRequirements(device, resource->buffer.buffer, &needs);
    VK(vkBindBufferMemory(device, resource->buffer.buffer, allocate(resource, needs), 0));
    resource->buffer.range = resource->row_bytes;
}

static void make_image(Resource *resource, VkFormat format, uint32_t width, uint32_t height) {
    VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = format,
                              .extent = {width, height, 1}, .mipLevels = 1, .arrayLayers = 1, .samples = 1,
                              .tiling = VK_IMAGE_TILING_LINEAR, .usage = VK_IMAGE_USAGE_STORAGE_BIT,
                              .initialLayout = VK_IMAGE_LAYOUT_PREINITIALIZED};
    VkMemoryRequirements needs;
    VK(vkCreateImage(device, &info, NULL, &resource->image));
    vkGetImageMemoryRequirements(device, resource->image, &needs);
    VK(vkBindImageMemory(device, resource->image, allocate(resource, needs), 0));
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = resource->image, .format = format,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D, .subresourceRange = WHOLE_IMAGE};
    VK(vkCreateImageView(device, &view, NULL, &resource->view.imageView));
    resource->view.imageLayout = VK_IMAGE_LAYOUT_GENERAL;
    VkSubresourceLayout layout;
    vkGetImageSubresourceLayout(device, resource->image, &(VkImageSubresource){VK_IMAGE_ASPECT_COLOR_BIT}, &layout);
    resource->rows = height;
    resource->row_bytes /= height;
    resource->pitch = layout.rowPitch;
}

static Resource load(const char *kind, const char *path) {
    Resource resource = {.path = path, .rows = 1, .type = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE};
    resource.bytes = read_file(path, &resource.row_bytes);
    uint32_t format, width, height;
    if (sscanf(kind, "%u:%u:%u", &format, &width, &height) == 3) {
        make_image(&resource, format, width, height);
    } else {
        resource.type = strcmp(kind, "uniform") ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
        make_buffer(&resource);
    }
    for (size_t row = 0; row < resource.rows; row++)
        memcpy(resource.mapped + row * resource.pitch, resource.bytes + row * resource.row_bytes, resource.row_bytes);
    return resource;
}

static void save(const Resource *resource) {
    FILE *file = fopen(resource->path, "wb");
    REQUIRE(file);
    for (size_t row = 0; row < resource->rows; row++)
        REQUIRE(fwrite(resource->mapped + row * resource->pitch, resource->row_bytes, 1, file) == 1);
    REQUIRE(fclose(file) == 0);
}

static VkPipelineLayout bind_resources(VkCommandBuffer commands, const Resource *resources, uint32_t count) {
    VkDescriptorSetLayoutBinding bindings[MOST_BINDINGS];
    VkDescriptorPoolSize sizes[MOST_BINDINGS];
    for (uint32_t i = 0; i < count; i++) {
        bindings[i] = (VkDescriptorSetLayoutBinding){i, resources[i].type, 1, VK_SHADER_STAGE_COMPUTE_BIT};
        sizes[i] = (VkDescriptorPoolSize){resources[i].type, 1};
    }
    VkDescriptorSetLayoutCreateInfo set_layout_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                       .bindingCount = count, .pBindings = bindings};
    VkDescriptorSetLayout set_layout;
    VK(vkCreateDescriptorSetLayout(device, &set_layout_info, NULL, &set_layout));
    VkDescriptorPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                            .poolSizeCount = count, .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorSetCount = 1,
                                            .pSetLayouts = &set_layout};
    VkDescriptorSet set;
    VK(vkCreateDescriptorPool(device, &pool_info, NULL, &set_info.descriptorPool));
    VK(vkAllocateDescriptorSets(device, &set_info, &set));
    for (uint32_t i = 0; i < count; i++) {
        const Resource *resource = &resources[i];
        VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = i,
                                      .descriptorCount = 1, .descriptorType = resource->type,
                                      .pImageInfo = &resource->view, .pBufferInfo = &resource->buffer};
        vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
        VkImageMemoryBarrier ready = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .image = resource->image,
                                      .oldLayout = VK_IMAGE_LAYOUT_PREINITIALIZED,
                                      .newLayout = VK_IMAGE_LAYOUT_GENERAL, .subresourceRange = WHOLE_IMAGE};
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 0, NULL, 0,
                             NULL, resource->image ? 1 : 0, &ready);
    }
    VkPipelineLayoutCreateInfo layout_info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                              .pSetLayouts = &set_layout};
    VkPipelineLayout layout;
    VK(vkCreatePipelineLayout(device, &layout_info, NULL, &layout));
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
    return layout;
}

static void bind_shader(VkCommandBuffer commands, VkPipelineLayout layout, const char *path) {
    VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
    code.pCode = (const uint32_t *)read_file(path, &code.codeSize);
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .layout = layout,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"}};
    VkPipeline pipeline;
    VK(vkCreateShaderModule(device, &code, NULL, &info.stage.module));
    VK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
}

static VkCommandBuffer begin_commands(void) {
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandBufferCount = 1};
    VkCommandBuffer commands;
    VK(vkCreateCommandPool(device, &pool, NULL, &info.commandPool));
    VK(vkAllocateCommandBuffers(device, &info, &commands));
    VK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    return commands;
}

static void run_commands(VkCommandBuffer commands) {
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    VK(vkEndCommandBuffer(commands));
    VK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    VK(vkQueueWaitIdle(queue));
}

int main(int argc, char **argv) {
    REQUIRE(argc > FIRST_BINDING_ARGUMENT && argc <= FIRST_BINDING_ARGUMENT + 2 * MOST_BINDINGS);
    open_device();
    Resource resources[MOST_BINDINGS];
    uint32_t count = 0;
    for (int at = FIRST_BINDING_ARGUMENT; at + 1 < argc; at += 2) resources[count++] = load(argv[at], argv[at + 1]);
    VkCommandBuffer commands = begin_commands();
    bind_shader(commands, bind_resources(commands, resources, count), argv[1]);
    vkCmdDispatch(commands, atoi(argv[2]), atoi(argv[3]), atoi(argv[4]));
    run_commands(commands);
    for (uint32_t i = 0; i < count; i++) save(&resources[i]);
    return 0;
}
