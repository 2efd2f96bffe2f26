package dev.tufa.formats.metrics;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;

/**
 * Walks protobuf where it lies. Generated classes would make objects of thirty times a request's
 * size before a limit could be checked. Not thread-safe.
 */
final class Fields {
  static final int VARINT = WireFormat.WIRETYPE_VARINT;
  static final int FIXED64 = WireFormat.WIRETYPE_FIXED64;
  static final int DELIMITED = WireFormat.WIRETYPE_LENGTH_DELIMITED;

  /** A tag is a field's number, shifted by this, and its wire type. */
  static final int TYPE_BITS = 3;

  final CodedInputStream in;
  private final int base;

  Fields(byte[] bytes, int from, int to) {
    in = CodedInputStream.newInstance(bytes, from, to - from);
    base = from;
  }

  /** The next field's tag, or 0 at the end of the message. */
  int next() throws IOException {
    return in.readTag();
  }

  int position() {
    return base + in.getTotalBytesRead();
  }

  /** Goes into a delimited field. {@link #leave} takes the result, once that is read to its end. */
  int enter() throws IOException {
    return in.pushLimit(in.readRawVarint32());
  }

  void leave(int outer) {
    in.popLimit(outer);
  }

  /** Passes over a delimited field, and returns where its content starts. */
  int pass() throws IOException {
    int length = in.readRawVarint32();
    int start = position();
    in.skipRawBytes(length);
    return start;
  }

  void skip(int tag) throws IOException {
    if (WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_START_GROUP || !in.skipField(tag)) {
      throw new InvalidProtocolBufferException("It has a group.");
    }
  }

  static TufaException unreadable(String message, IOException cause) {
    return new TufaException(
        ErrorCode.INVALID_VALUE,
        "The body is not the protobuf of " + message + ", or is cut short. Nothing was stored.",
        cause);
  }
}
