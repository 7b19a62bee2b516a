// Compiles a program with NVRTC, which is loaded by the first call that needs it.
#pragma once

#include <gpuarray/backend/gpu/nvrtc/kernel_headers.hpp>
#include <gpuarray/backend/gpu/nvrtc/program.hpp>
#include <gpuarray/check/first_use.hpp>
#include <gpuarray/check/nvrtc_probe.hpp>
#include <gpuarray/runtime/cuda_api.hpp>
#include <gpuarray/runtime/stats.hpp>

#include <cstddef>
#include <cstring>
#include <string>
#include <vector>

namespace gpuarray::detail {

inline constexpr int nvrtc_major = CUDART_VERSION / 1000;

/// Throws `version_error` if there is none. It does not load the library.
inline const std::string& nvrtc_path() {
  static const auto* const path = [] {  // a failure is not remembered
    const std::string found = find_nvrtc(this_host(), nvrtc_major);
    if (found.empty()) refuse(explain_missing_nvrtc(probe_nvrtc(this_host(), nvrtc_major)));
    return new std::string(found);
  }();
  return *path;
}

class nvrtc {
 public:
  /// Throws `version_error` if it does not load.
  static const nvrtc& loaded() {
    static const auto* const only = new nvrtc(probe_nvrtc(this_host(), nvrtc_major));
    return *only;
  }

  /// `architecture` is a compute capability times ten. Throws `compile_error`.
  compiled_code compile(const program& input, int architecture) const {
    const std::string& source = input.source;
    const int target = target_for(architecture);
    const strings options = options_for(input, target, target == architecture);
    std::vector<const char*> arguments;
    for (const std::string& option : options) arguments.push_back(option.c_str());

    const handle unit(*this, source);
    for (const std::string& name : input.names) {
      check(library_.call("nvrtcAddNameExpression", unit.pointer, name.c_str()));
    }
    ++running_counts.compilations;
    const int status = library_.call("nvrtcCompileProgram", unit.pointer,
                                     static_cast<int>(arguments.size()), arguments.data());
    if (status != 0) {
      fail<compile_error>({"NVRTC ", version_, " failed (", error_text(status), "):\n",
                           read(unit, "nvrtcGetProgramLog").c_str(),
                           input.is_generated ? "\nThis is a fault in gpuarray. The source:\n" : "",
                           input.is_generated ? source.c_str() : ""});
    }
    compiled_code code{read(unit, target == architecture ? "nvrtcGetCUBIN" : "nvrtcGetPTX"), {}};
    for (const std::string& name : input.names) {
      const char* symbol = nullptr;
      check(library_.call("nvrtcGetLoweredName", unit.pointer, name.c_str(), &symbol));
      code.symbols.push_back(symbol);
    }
    return code;
  }

 private:
  struct handle {
    const nvrtc& owner;
    void* pointer = nullptr;

    handle(const nvrtc& compiler, const std::string& source) : owner(compiler) {
      const kernel_headers headers = embedded_headers();
      owner.check(owner.library_.call("nvrtcCreateProgram", &pointer, source.c_str(), "kernel.cu",
                                      headers.count, headers.texts, headers.names));
    }
    ~handle() { owner.library_.call("nvrtcDestroyProgram", &pointer); }
    handle(const handle&) = delete;
    handle& operator=(const handle&) = delete;
  };

  explicit nvrtc(const nvrtc_facts& facts) : library_(facts.path.c_str()), version_(facts.version) {
    if (!version_.known()) refuse(explain_missing_nvrtc(facts));
  }

  /// The newest that NVRTC has, up to the GPU's own. The driver translates PTX for an older one.
  int target_for(int architecture) const {
    int count = 0;
    check(library_.call("nvrtcGetNumSupportedArchs", &count));
    std::vector<int> supported(static_cast<std::size_t>(count));
    check(library_.call("nvrtcGetSupportedArchs", supported.data()));
    int best = 0;
    for (const int each : supported) best = each <= architecture && each > best ? each : best;
    if (best > 0) return best;
    refuse(make_finding(severity::error, "gpu-dropped",
                        {"NVRTC ", version_, " cannot compile for compute capability ",
                         architecture / 10, ".", architecture % 10},
                        {"This CUDA release no longer supports that GPU."},
                        {"Build the program with an older CUDA Toolkit."}));
  }

  strings options_for(const program& input, int target, bool is_exact) const {
    strings options;
    options.push_back(message({is_exact ? "-arch=sm_" : "-arch=compute_", target}));
    bool names_standard = false;
    for (const std::string& option : input.options) {
      names_standard |= option.starts_with("-std") || option.starts_with("--std");
      options.push_back(option);
#if defined(_WIN32)
      if (option.starts_with("-I")) options.back() = "-I" + windows::legacy_path(option.substr(2));
#endif
    }
    if (!names_standard) options.push_back("-std=c++20");
    if (input.is_generated) options.push_back("-default-device");  // for lambdas
    if (input.is_generated && is_at_least(12, 4)) options.push_back("-minimal");
    // Its own cache would only hold a second copy.
    if (is_at_least(12, 9)) options.push_back("-no-cache");
    return options;
  }

  bool is_at_least(int major, int minor) const {
    return compare(version_, make_version(major, minor)) >= 0;
  }

  std::string read(const handle& unit, const char* getter) const {
    std::size_t size = 0;
    check(library_.call(message({getter, "Size"}).c_str(), unit.pointer, &size));
    std::string bytes(size, '\0');
    check(library_.call(getter, unit.pointer, bytes.data()));
    return bytes;
  }

  const char* error_text(int status) const {
    const auto text = reinterpret_cast<const char* (*)(int)>(library_.find("nvrtcGetErrorString"));
    return text != nullptr ? text(status) : "no reason given";
  }

  void check(int status) const {
    if (status != 0) fail<compile_error>({"NVRTC ", version_, " failed: ", error_text(status)});
  }

  shared_library library_;
  version_number version_;
};

}  // namespace gpuarray::detail
