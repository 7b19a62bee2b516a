// NVRTC has no standard library, so this fails if kernel/ comes to need one. It needs no GPU.
#include <nvrtc.h>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <filesystem>
#include <string>

namespace {

struct compilation {
  bool worked;
  std::string log;
};

compilation compile(const std::string& source) {
  nvrtcProgram program = nullptr;
  REQUIRE(nvrtcCreateProgram(&program, source.c_str(), "test.cu", 0, nullptr, nullptr) ==
          NVRTC_SUCCESS);
  const char* options[] = {"-std=c++20", "-arch=compute_80", ("-I" INCLUDE_FOLDER)};
  const bool worked = nvrtcCompileProgram(program, 3, options) == NVRTC_SUCCESS;

  std::size_t size = 0;
  REQUIRE(nvrtcGetProgramLogSize(program, &size) == NVRTC_SUCCESS);
  std::string log(size, '\0');
  REQUIRE(nvrtcGetProgramLog(program, log.data()) == NVRTC_SUCCESS);
  compilation result{worked, log.substr(0, log.find('\0'))};
  REQUIRE(nvrtcDestroyProgram(&program) == NVRTC_SUCCESS);
  return result;
}

}  // namespace

TEST_CASE("NVRTC refuses a standard header") { CHECK_FALSE(compile("#include <vector>\n").worked); }

TEST_CASE("NVRTC compiles each header of kernel/ alone, without a warning") {
  namespace fs = std::filesystem;
  int count = 0;
  for (const auto& entry : fs::recursive_directory_iterator(INCLUDE_FOLDER "/gpuarray/kernel")) {
    if (entry.is_directory()) continue;
    const std::string header = fs::relative(entry.path(), INCLUDE_FOLDER).string();
    CAPTURE(header);
    const compilation result = compile("#include <" + header + ">\n");
    CHECK(result.worked);
    CHECK(result.log == "");  // NOLINT(readability-container-size-empty): a failure prints the log
    ++count;
  }
  CHECK(count > 0);
}
