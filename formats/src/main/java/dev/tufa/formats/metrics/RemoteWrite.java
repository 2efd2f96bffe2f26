package dev.tufa.formats.metrics;

import static dev.tufa.formats.metrics.Fields.DELIMITED;
import static dev.tufa.formats.metrics.Fields.FIXED64;
import static dev.tufa.formats.metrics.Fields.TYPE_BITS;
import static dev.tufa.formats.metrics.Fields.VARINT;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Reads a request of Prometheus's remote write, unpacked. An invalid series spoils no other.
 *
 * <pre>
 * 1.0  request = 1:series* 3:metadata*    series = 1:(1:name 2:value)* 2:sample* 3:exemplar* 4:histogram*
 * 2.0  request = 4:symbol* 5:series*      series = 1:symbolNumber* 2:sample* 3:histogram* 4:exemplar* 5:metadata
 *      sample  = 1:value 2:milliseconds
 * </pre>
 */
public final class RemoteWrite {
  /** The protocol's two messages, by the names that a Content-Type gives them. */
  public enum Version {
    V1("prometheus.WriteRequest"),
    V2("io.prometheus.write.v2.Request");

    public final String message;

    Version(String message) {
      this.message = message;
    }
  }

  private static final int V1_SERIES = 1 << TYPE_BITS | DELIMITED;
  private static final int V1_METADATA = 3 << TYPE_BITS | DELIMITED;
  private static final int V2_SYMBOL = 4 << TYPE_BITS | DELIMITED;
  private static final int V2_SERIES = 5 << TYPE_BITS | DELIMITED;
  private static final int LABELS = 1 << TYPE_BITS | DELIMITED;
  private static final int UNPACKED_SYMBOL_NUMBER = 1 << TYPE_BITS | VARINT;
  private static final int SAMPLE = 2 << TYPE_BITS | DELIMITED;
  private static final int EXEMPLAR_OR_V2_HISTOGRAM = 3 << TYPE_BITS | DELIMITED;
  private static final int HISTOGRAM_OR_V2_EXEMPLAR = 4 << TYPE_BITS | DELIMITED;
  private static final int V2_METADATA = 5 << TYPE_BITS | DELIMITED;
  private static final int LABEL_NAME = 1 << TYPE_BITS | DELIMITED;
  private static final int LABEL_VALUE = 2 << TYPE_BITS | DELIMITED;
  private static final int SAMPLE_VALUE = 1 << TYPE_BITS | FIXED64;
  private static final int SAMPLE_TIME = 2 << TYPE_BITS | VARINT;

  private static final long STALE_NAN = 0x7FF0000000000002L;
  private static final byte[] METRIC_NAME = "__name__".getBytes(StandardCharsets.US_ASCII);
  private static final int MAX_LABELS = 256;

  private final byte[] body;
  private final Version version;
  private final Room room;
  private final Receipt receipt;
  private final Samples.Builder rows;
  private final LabelText labels;

  /** Where each symbol starts and ends. */
  private final IntArrayList symbols = new IntArrayList();

  // The series being read. Names and values take turns among its texts.
  private final int[] starts = new int[2 * MAX_LABELS];
  private final int[] ends = new int[2 * MAX_LABELS];
  private final int[] order = new int[MAX_LABELS];
  private final LongArrayList times = new LongArrayList();
  private final DoubleArrayList values = new DoubleArrayList();
  private int texts;
  private boolean lacksSymbol;
  private int nameFrom;
  private int nameTo;

  private RemoteWrite(byte[] body, Version version, Room room, Receipt receipt) {
    this.body = body;
    this.version = version;
    this.room = room;
    this.receipt = receipt;
    rows = new Samples.Builder(room);
    labels = new LabelText(room);
  }

  public static Samples read(byte[] body, Version version, Room room, Receipt receipt) {
    RemoteWrite request = new RemoteWrite(body, version, room, receipt);
    try {
      if (version == Version.V2) {
        request.readSymbols();
      }
      request.readAllSeries();
    } catch (IOException e) {
      throw Fields.unreadable(version.message, e);
    }
    return request.rows.build();
  }

  private void readSymbols() throws IOException {
    Fields fields = new Fields(body, 0, body.length);
    for (int tag = fields.next(); tag != 0; tag = fields.next()) {
      if (tag == V2_SYMBOL) {
        room.take(4 * Integer.BYTES);
        symbols.add(fields.pass());
        symbols.add(fields.position());
      } else {
        fields.skip(tag);
      }
    }
  }

  private void readAllSeries() throws IOException {
    Fields fields = new Fields(body, 0, body.length);
    for (int tag = fields.next(); tag != 0; tag = fields.next()) {
      if (tag == (version == Version.V1 ? V1_SERIES : V2_SERIES)) {
        int outer = fields.enter();
        readSeries(fields);
        fields.leave(outer);
        addSeries();
      } else if (tag == V1_SERIES || tag == V2_SERIES) {
        throw new TufaException(
            ErrorCode.INVALID_VALUE,
            "The Content-Type says %s, but the body is of the other version."
                .formatted(version.message));
      } else {
        receipt.add(Outcome.METADATA, tag == V1_METADATA ? 1 : 0);
        fields.skip(tag);
      }
    }
  }

  private void readSeries(Fields fields) throws IOException {
    texts = 0;
    lacksSymbol = false;
    times.clear();
    values.clear();
    for (int tag = fields.next(); tag != 0; tag = fields.next()) {
      if (tag == LABELS && version == Version.V1) {
        readLabel(fields);
      } else if (tag == LABELS) {
        int outer = fields.enter();
        while (!fields.in.isAtEnd()) {
          addSymbol(fields.in.readUInt32());
        }
        fields.leave(outer);
      } else if (tag == UNPACKED_SYMBOL_NUMBER && version == Version.V2) {
        addSymbol(fields.in.readUInt32());
      } else if (tag == SAMPLE) {
        readSample(fields);
      } else {
        fields.skip(tag);
        countSkipped(tag);
      }
    }
  }

  private void countSkipped(int tag) {
    if (tag == EXEMPLAR_OR_V2_HISTOGRAM || tag == HISTOGRAM_OR_V2_EXEMPLAR) {
      boolean isExemplar = (tag == EXEMPLAR_OR_V2_HISTOGRAM) == (version == Version.V1);
      receipt.add(isExemplar ? Outcome.EXEMPLAR : Outcome.NATIVE_HISTOGRAM, 1);
    } else if (tag == V2_METADATA) {
      receipt.add(Outcome.METADATA, 1);
    }
  }

  private void readLabel(Fields fields) throws IOException {
    int name = 0;
    int nameEnd = 0;
    int value = 0;
    int valueEnd = 0;
    int outer = fields.enter();
    for (int tag = fields.next(); tag != 0; tag = fields.next()) {
      if (tag == LABEL_NAME) {
        name = fields.pass();
        nameEnd = fields.position();
      } else if (tag == LABEL_VALUE) {
        value = fields.pass();
        valueEnd = fields.position();
      } else {
        fields.skip(tag);
      }
    }
    fields.leave(outer);
    addText(name, nameEnd);
    addText(value, valueEnd);
  }

  private void addSymbol(int number) {
    if (number < 0 || number >= symbols.size() / 2) {
      lacksSymbol = true;
    } else {
      addText(symbols.getInt(2 * number), symbols.getInt(2 * number + 1));
    }
  }

  private void addText(int from, int to) {
    if (texts < starts.length) {
      starts[texts] = from;
      ends[texts] = to;
    }
    texts++;
  }

  private void readSample(Fields fields) throws IOException {
    long bits = 0;
    long millis = 0;
    int outer = fields.enter();
    for (int tag = fields.next(); tag != 0; tag = fields.next()) {
      switch (tag) {
        case SAMPLE_VALUE -> bits = fields.in.readFixed64();
        case SAMPLE_TIME -> millis = fields.in.readInt64();
        default -> fields.skip(tag);
      }
    }
    fields.leave(outer);
    if (bits == STALE_NAN) {
      receipt.add(Outcome.STALE_MARKER, 1);
    } else {
      room.take(Long.BYTES + Double.BYTES);
      times.add(millis);
      values.add(Double.longBitsToDouble(bits));
    }
  }

  private void addSeries() {
    if (times.isEmpty()) {
      return;
    }
    nameTo = nameFrom;
    try {
      writeLabels();
      rows.series(body, nameFrom, nameTo, labels);
    } catch (Malformed e) {
      refuse(times.size(), e);
      return;
    }
    for (int i = 0; i < times.size(); i++) {
      try {
        rows.add(times.getLong(i), values.getDouble(i), /* isDelta= */ false);
      } catch (Malformed e) {
        refuse(1, e);
      }
    }
  }

  private void refuse(int samples, Malformed fault) {
    receipt.refuse(
        samples,
        () ->
            nameFrom == nameTo
                ? fault.why()
                : Malformed.excerpt(body, nameFrom, nameTo) + ": " + fault.why());
  }

  private void writeLabels() throws Malformed {
    if (lacksSymbol || texts % 2 != 0) {
      throw new Malformed("A series' labels are not pairs of the request's symbols.");
    } else if (texts > starts.length) {
      throw new Malformed("A series has over " + MAX_LABELS + " labels.");
    }
    int count = texts / 2;
    sortLabels(count);
    labels.begin();
    for (int i = 0; i < count; i++) {
      int name = order[i];
      if (Arrays.equals(body, starts[name], ends[name], METRIC_NAME, 0, METRIC_NAME.length)) {
        nameFrom = starts[name + 1];
        nameTo = ends[name + 1];
      } else {
        labels.add(body, starts[name], ends[name], starts[name + 1], ends[name + 1]);
      }
    }
    labels.end();
  }

  /** Senders must sort them, but some do not. */
  private void sortLabels(int count) throws Malformed {
    boolean isSorted = true;
    for (int i = 0; i < count; i++) {
      order[i] = 2 * i;
      if (starts[2 * i] == ends[2 * i] || ends[2 * i] - starts[2 * i] > LabelText.MAX_BYTES) {
        throw new Malformed("A label's name is empty, or too long.");
      }
      isSorted = isSorted && (i == 0 || compareNames(2 * i - 2, 2 * i) < 0);
    }
    if (!isSorted) {
      IntArrays.quickSort(order, 0, count, this::compareNames);
      for (int i = 1; i < count; i++) {
        if (compareNames(order[i - 1], order[i]) == 0) {
          throw new Malformed(
              "A series has the label '%s' twice."
                  .formatted(Malformed.excerpt(body, starts[order[i]], ends[order[i]])));
        }
      }
    }
  }

  private int compareNames(int first, int second) {
    int byStart = Byte.compareUnsigned(body[starts[first]], body[starts[second]]);
    if (byStart != 0) {
      return byStart;
    }
    // A symbol may be long and used often, so this work counts against the request.
    room.take((ends[first] - starts[first]) / Long.BYTES);
    return Arrays.compareUnsigned(
        body, starts[first], ends[first], body, starts[second], ends[second]);
  }
}
