package dev.tufa.formats.metrics;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import java.nio.charset.StandardCharsets;

/** The bodies of OTLP's responses, which are in the encoding of the request. */
public final class OtlpAnswers {
  private OtlpAnswers() {}

  /** An ExportMetricsServiceResponse. The remark is empty if all was stored. */
  public static byte[] exported(boolean asJson, long rejectedPoints, String remark) {
    if (asJson) {
      ObjectNode response = JsonNodeFactory.instance.objectNode();
      if (!remark.isEmpty()) {
        response
            .putObject("partialSuccess")
            .put("rejectedDataPoints", Long.toString(rejectedPoints))
            .put("errorMessage", remark);
      }
      return response.toString().getBytes(StandardCharsets.UTF_8);
    }
    return remark.isEmpty()
        ? new byte[0]
        : UnknownFieldSet.newBuilder()
            .mergeLengthDelimitedField(1, numberAndText(rejectedPoints, remark).toByteString())
            .build()
            .toByteArray();
  }

  /** A google.rpc.Status, with one of gRPC's codes. */
  public static byte[] failed(boolean asJson, int code, String message) {
    return asJson
        ? JsonNodeFactory.instance
            .objectNode()
            .put("code", code)
            .put("message", message)
            .toString()
            .getBytes(StandardCharsets.UTF_8)
        : numberAndText(code, message).toByteArray();
  }

  private static UnknownFieldSet numberAndText(long number, String text) {
    return UnknownFieldSet.newBuilder()
        .addField(1, UnknownFieldSet.Field.newBuilder().addVarint(number).build())
        .mergeLengthDelimitedField(2, ByteString.copyFromUtf8(text))
        .build();
  }
}
