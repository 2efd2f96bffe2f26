package dev.tufa.formats.metrics;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A message of OTLP in either encoding. A field that is absent is 0 or empty. */
sealed interface OtlpMessage permits OtlpProtobuf, OtlpJson {
  /** Takes the messages of a repeated field. */
  interface Visitor {
    void visit(OtlpMessage message) throws IOException, Malformed;
  }

  boolean has(OtlpField field) throws IOException;

  @Nullable OtlpMessage message(OtlpField field) throws IOException;

  void forEach(OtlpField field, Visitor visitor) throws IOException, Malformed;

  String text(OtlpField field) throws IOException;

  String base64(OtlpField field) throws IOException;

  /** An integer of any width, an enum's number, or 1 for true. */
  long integer(OtlpField field) throws IOException;

  double real(OtlpField field) throws IOException;

  /** A repeated field of 64-bit integers. */
  long[] integers(OtlpField field) throws IOException;

  double[] reals(OtlpField field) throws IOException;
}
