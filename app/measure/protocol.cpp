#include "measure/protocol.hpp"

#include <algorithm>

#include "results/results_json.hpp"
#include "scenario/size.hpp"
#include "work/calibration.hpp"

namespace chika::bench {
namespace {

constexpr std::string_view kRequestFormat = "chikajobs-request";
constexpr std::string_view kResponseFormat = "chikajobs-response";
constexpr std::string_view kResponseWords[] = {"ok", "refused", "unsupported", "failed"};

JsonWriter BeginMessage(std::string_view format) {
    JsonWriter json;
    json.BeginObject(JsonWriter::Layout::OneLine).Key("format").String(format).Key("version").Number(kProtocolVersion);
    return json;
}

}  // namespace

Response Response::Without(ResponseStatus status, std::string message) {
    Response response;
    response.status = status;
    response.message = std::move(message);
    return response;
}

std::string WriteRequest(const Request& request) {
    JsonWriter json = BeginMessage(kRequestFormat);
    json.Key("source").String(request.source);
    WriteParameters(json.Key("parameters"), request.parameters);
    json.Key("engine").String(request.engine).Key("threads").Number(request.threads);
    WriteCalibration(json.Key("calibration"), request.calibration);
    json.Key("warmUpNs").Number(request.effort.warmUpNs).Key("measureNs").Number(request.effort.measureNs);
    json.Key("repetitions").Number(request.effort.repetitions);
    if (request.effort.queueWaits) json.Key("queueWaits").Bool(true);
    std::string text = json.End().Take();
    text += request.scenarioText;
    return text;
}

Request ReadRequest(std::string_view text) {
    const size_t lineEnd = std::min(text.find('\n'), text.size());
    const JsonDocument document(text.substr(0, lineEnd), "request");
    const JsonValue root = document.Root();
    ExpectFormat(root, kRequestFormat, kProtocolVersion, "a request");

    Request request;
    request.scenarioText = text.substr(std::min(lineEnd + 1, text.size()));
    request.source = root.At("source").AsString();
    request.parameters = ReadParameters(root.At("parameters"));
    request.engine = root.At("engine").AsString();
    request.threads = static_cast<uint32_t>(root.At("threads").AsCount(1, kMaxThreads));
    request.calibration = ReadCalibration(root.At("calibration"));
    if (!IsPlausible(request.calibration)) root.At("calibration").Fail("this is not a measured calibration");
    request.effort.warmUpNs = root.At("warmUpNs").AsNumber();
    request.effort.measureNs = root.At("measureNs").AsNumber();
    request.effort.repetitions = static_cast<uint32_t>(root.At("repetitions").AsCount(0, kMaxRepetitions));
    if (const auto waits = root.Find("queueWaits")) request.effort.queueWaits = waits->AsBool();
    return request;
}

std::string WriteResponse(const Response& response) {
    JsonWriter json = BeginMessage(kResponseFormat);
    json.Key("status").String(kResponseWords[static_cast<size_t>(response.status)]);
    if (response.status != ResponseStatus::Ok) return json.Key("message").String(response.message).End().Take();
    WriteWorkDone(json, response.work);
    WriteHowItRan(json, response.amounts, response.emulated);
    json.Key("wallNs").Numbers(response.wallNs).Key("cpuNs").Numbers(response.cpuNs);
    json.Key("busyNs").Numbers(response.busyNs).Key("frameNs").Numbers(response.frameNs);
    if (response.queueWaitNs) WritePercentiles(json.Key("queueWaitNs"), *response.queueWaitNs);
    WriteStatistics(json.Key("statistics"), response.statistics);
    return json.End().Take();
}

Response ReadResponse(std::string_view text) {
    const JsonDocument document(text, "response");
    const JsonValue root = document.Root();
    ExpectFormat(root, kResponseFormat, kProtocolVersion, "a response");

    const auto* word = std::ranges::find(kResponseWords, root.At("status").AsString());
    if (word == std::end(kResponseWords)) root.At("status").Fail("unknown status");
    Response response;
    response.status = static_cast<ResponseStatus>(word - kResponseWords);
    if (response.status != ResponseStatus::Ok) {
        response.message = root.At("message").AsString();
        return response;
    }
    response.work = ReadWorkDone(root);
    ReadHowItRan(root, response.amounts, response.emulated);
    response.wallNs = ReadTimes(root.At("wallNs"));
    response.cpuNs = ReadTimes(root.At("cpuNs"));
    response.busyNs = ReadTimes(root.At("busyNs"));
    response.frameNs = ReadTimes(root.At("frameNs"));
    if (const auto waits = root.Find("queueWaitNs")) response.queueWaitNs = ReadPercentiles(*waits);
    response.statistics = ReadStatistics(root.At("statistics"));
    if (response.wallNs.empty()) root.At("wallNs").Fail("there are no samples");
    return response;
}

}  // namespace chika::bench
