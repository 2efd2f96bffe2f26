package dev.tufa.storage.column;

import dev.tufa.storage.disk.Records;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.SchemaCodec;
import dev.tufa.streaming.batch.ValueCodec;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What ends a column file, and says where all else lies. Numbers are of varying length, but for the
 * last twelve bytes.
 *
 * <pre>
 * file   = (stripe | {@link Words words})* footer footerLength:4 format:4 magic:4
 * stripe = {@link EntryTable entries} runStarts ({@link ChunkEncoder values} {@link RunIndex index})*
 * footer = schemaVersion schema columnIds words stripes
 * </pre>
 */
record Footer(
    int version, Schema schema, List<Integer> columnIds, List<Place> words, List<Outline> stripes) {
  private static final int MAGIC = 0x54554643; // "TUFC"
  private static final int FORMAT = 1;
  private static final int TRAILER = 3 * Integer.BYTES;

  /**
   * A stripe.
   *
   * @param seriesKey the columns by which its rows are sorted, stably
   * @param chunks one for each column, and then one of the rows' numbers in order of arrival
   */
  record Outline(
      long firstOffset,
      long endOffset,
      long lastClock,
      int rows,
      int runs,
      Place entries,
      Place runStarts,
      List<Integer> seriesKey,
      List<Chunk> chunks) {
    private void write(Output out) {
      out.putSigned(firstOffset);
      out.putSigned(endOffset);
      out.putSigned(lastClock);
      out.putUnsigned(rows);
      out.putUnsigned(runs);
      entries.write(out);
      runStarts.write(out);
      out.putUnsigned(seriesKey.size());
      seriesKey.forEach(out::putUnsigned);
      out.putUnsigned(chunks.size());
      chunks.forEach(chunk -> chunk.write(out));
    }

    private static Outline read(Input in) {
      return new Outline(
          in.signed(),
          in.signed(),
          in.signed(),
          in.count(),
          in.count(),
          Place.read(in),
          Place.read(in),
          list(in, in::count),
          list(in, () -> Chunk.read(in)));
    }
  }

  Output write() {
    Output out = new Output();
    out.putUnsigned(version);
    out.putSized(ValueCodec.toBytes(data -> SchemaCodec.write(data, schema)));
    out.putUnsigned(columnIds.size());
    columnIds.forEach(out::putUnsigned);
    out.putUnsigned(words.size());
    words.forEach(place -> place.write(out));
    out.putUnsigned(stripes.size());
    stripes.forEach(stripe -> stripe.write(out));
    out.put(
        ByteBuffer.allocate(TRAILER).putInt(out.size).putInt(FORMAT).putInt(MAGIC).array(),
        TRAILER);
    return out;
  }

  static Footer read(Pages pages) {
    Input end = pages.read(pages.length() - TRAILER, TRAILER);
    ByteBuffer trailer = ByteBuffer.wrap(end.bytes, end.at, TRAILER);
    int length = trailer.getInt();
    int format = trailer.getInt();
    if (trailer.getInt() != MAGIC) {
      throw pages.damaged("its end is missing");
    } else if (format != FORMAT) {
      throw pages.damaged("the format is " + format + ", and this release reads " + FORMAT);
    }
    Input in = pages.read(pages.length() - TRAILER - length, length);
    return new Footer(
        in.count(),
        Records.parse(in.sized(), SchemaCodec::read),
        list(in, in::count),
        list(in, () -> Place.read(in)),
        list(in, () -> Outline.read(in)));
  }

  private static <T> List<T> list(Input in, Supplier<T> item) {
    int count = in.count();
    return Stream.generate(item).limit(count).toList();
  }
}
