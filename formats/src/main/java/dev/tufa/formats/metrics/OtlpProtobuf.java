package dev.tufa.formats.metrics;

import com.google.protobuf.WireFormat;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** A range of a request's bytes, which is walked anew for each field that is asked for. */
record OtlpProtobuf(byte[] bytes, int from, int to) implements OtlpMessage {
  private static int seek(Fields fields, OtlpField field) throws IOException {
    int tag = fields.next();
    while (tag != 0 && WireFormat.getTagFieldNumber(tag) != field.number) {
      fields.skip(tag);
      tag = fields.next();
    }
    return tag;
  }

  private OtlpProtobuf delimited(Fields fields, int tag) throws IOException {
    requireType(tag, Fields.DELIMITED);
    return new OtlpProtobuf(bytes, fields.pass(), fields.position());
  }

  private static void requireType(int tag, int type) throws IOException {
    if (WireFormat.getTagWireType(tag) != type) {
      throw new IOException("A field has the wrong type.");
    }
  }

  private static long number(Fields fields, int tag) throws IOException {
    if (WireFormat.getTagWireType(tag) == Fields.VARINT) {
      return fields.in.readInt64();
    }
    requireType(tag, Fields.FIXED64);
    return fields.in.readFixed64();
  }

  @Override
  public boolean has(OtlpField field) throws IOException {
    return seek(new Fields(bytes, from, to), field) != 0;
  }

  @Override
  public @Nullable OtlpProtobuf message(OtlpField field) throws IOException {
    Fields fields = new Fields(bytes, from, to);
    int tag = seek(fields, field);
    return tag == 0 ? null : delimited(fields, tag);
  }

  @Override
  public void forEach(OtlpField field, Visitor visitor) throws IOException, Malformed {
    Fields fields = new Fields(bytes, from, to);
    for (int tag = seek(fields, field); tag != 0; tag = seek(fields, field)) {
      visitor.visit(delimited(fields, tag));
    }
  }

  @Override
  public String text(OtlpField field) throws IOException {
    OtlpProtobuf text = message(field);
    return text == null
        ? ""
        : new String(bytes, text.from, text.to - text.from, StandardCharsets.UTF_8);
  }

  @Override
  public String base64(OtlpField field) throws IOException {
    OtlpProtobuf value = message(field);
    return value == null
        ? ""
        : Base64.getEncoder().encodeToString(Arrays.copyOfRange(bytes, value.from, value.to));
  }

  @Override
  public long integer(OtlpField field) throws IOException {
    Fields fields = new Fields(bytes, from, to);
    int tag = seek(fields, field);
    return tag == 0 ? 0 : number(fields, tag);
  }

  @Override
  public double real(OtlpField field) throws IOException {
    return Double.longBitsToDouble(integer(field));
  }

  @Override
  public long[] integers(OtlpField field) throws IOException {
    LongArrayList all = new LongArrayList();
    Fields fields = new Fields(bytes, from, to);
    for (int tag = seek(fields, field); tag != 0; tag = seek(fields, field)) {
      if (WireFormat.getTagWireType(tag) == Fields.DELIMITED) {
        int outer = fields.enter();
        while (!fields.in.isAtEnd()) {
          all.add(fields.in.readFixed64());
        }
        fields.leave(outer);
      } else {
        requireType(tag, Fields.FIXED64);
        all.add(fields.in.readFixed64());
      }
    }
    return all.toLongArray();
  }

  @Override
  public double[] reals(OtlpField field) throws IOException {
    return Arrays.stream(integers(field)).mapToDouble(Double::longBitsToDouble).toArray();
  }
}
