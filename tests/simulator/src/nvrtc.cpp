// Stands in for NVRTC. The real one checks each source, and the host compiler then builds the same
// source for the simulator. The "machine code" is that shared library, after its length.
#include <dlfcn.h>
#include <nvrtc.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <set>
#include <string>

namespace fs = std::filesystem;

struct _nvrtcProgram {  // NOLINT(bugprone-reserved-identifier): nvrtc.h declares it
  nvrtcProgram real = nullptr;
  std::map<std::string, std::string> files;
  std::set<std::string> names;
  std::string image;
};

namespace {

void* find_real(const char* name) {
  static void* const library = dlopen(REAL_NVRTC, RTLD_LAZY | RTLD_LOCAL);
  return dlsym(library, name);
}
#define REAL(function) reinterpret_cast<decltype(&(function))>(find_real(#function))

constexpr const char* main_file = "main.cpp";

/// Gives each named kernel a launcher, `simulated_<its real symbol>`.
bool build_for_host(_nvrtcProgram& program, const fs::path& folder, const std::string& flags) {
  std::set<std::string> launched;
  for (const std::string& name : program.names) {
    const char* symbol = nullptr;
    REAL(nvrtcGetLoweredName)(program.real, name.c_str(), &symbol);
    const bool is_launched = name[0] != '&' && name.find("source_probe") == std::string::npos;
    if (!is_launched || !launched.insert(symbol).second) continue;
    program.files[main_file]
        .append("\nextern \"C\" cudaError_t simulated_")
        .append(symbol)
        .append("(dim3 grid, dim3 block, void** arguments, size_t shared, cudaStream_t stream) {")
        .append("return simulator::launch_granted(")  // src/driver.cpp keeps the grants
        .append(name)
        .append(", grid, block, arguments, shared, stream); }");
  }
  for (const auto& [name, text] : program.files) {
    fs::create_directories((folder / name).parent_path());
    std::ofstream(folder / name) << text;
  }
  const std::string command =
      "cd '" + folder.string() + "' && " HOST_COMMAND " -I. -o main.so " + main_file + flags;
  // NOLINTNEXTLINE(bugprone-command-processor, concurrency-mt-unsafe): glibc's is safe
  if (std::system(command.c_str()) != 0) return false;
  std::ifstream built(folder / "main.so", std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(built), {});
  const std::uint64_t length = bytes.size();
  program.image.assign(reinterpret_cast<const char*>(&length), sizeof length).append(bytes);
  return true;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
nvrtcResult nvrtcVersion(int* major, int* minor) { return REAL(nvrtcVersion)(major, minor); }
const char* nvrtcGetErrorString(nvrtcResult result) { return REAL(nvrtcGetErrorString)(result); }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return REAL(nvrtcGetNumSupportedArchs)(count); }
nvrtcResult nvrtcGetSupportedArchs(int* list) { return REAL(nvrtcGetSupportedArchs)(list); }

nvrtcResult nvrtcCreateProgram(nvrtcProgram* made, const char* source, const char* name, int count,
                               const char* const* headers, const char* const* names) {
  *made = new _nvrtcProgram;
  (*made)->files[main_file] = source;
  for (int i = 0; i < count; ++i) (*made)->files[names[i]] = headers[i];
  return REAL(nvrtcCreateProgram)(&(*made)->real, source, name, count, headers, names);
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  const nvrtcResult result = REAL(nvrtcDestroyProgram)(&(*program)->real);
  delete *program;
  return result;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char* const name) {
  program->names.insert(name);
  return REAL(nvrtcAddNameExpression)(program->real, name);
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char* const name, const char** symbol) {
  return REAL(nvrtcGetLoweredName)(program->real, name, symbol);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  const nvrtcResult result = REAL(nvrtcCompileProgram)(program->real, count, options);
  if (result != NVRTC_SUCCESS) return result;
  std::string folder = fs::temp_directory_path() / "gpuarray-simulator-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return NVRTC_ERROR_INTERNAL_ERROR;
  std::string flags = " -include stdint.h";
  for (int i = 0; i < count; ++i) {
    if (std::strncmp(options[i], "-I", 2) == 0) flags.append(" '").append(options[i]).append("'");
  }
  const bool built = build_for_host(*program, folder, flags);
  fs::remove_all(folder);
  return built ? NVRTC_SUCCESS : NVRTC_ERROR_INTERNAL_ERROR;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) {
  return REAL(nvrtcGetProgramLogSize)(program->real, size);
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) {
  return REAL(nvrtcGetProgramLog)(program->real, log);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
  *size = program->image.size();
  return NVRTC_SUCCESS;
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* image) {
  program->image.copy(image, program->image.size());
  return NVRTC_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
