package dev.tufa.formats.text;

import dev.tufa.formats.rows.BatchReader;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Decodes an open file's records, a batch at a time. */
final class DecodingReader implements BatchReader {
  private final TextFile file;
  private final OpenFile open;
  private final Records records;
  private final RowDecoder decoder;
  private final BatchBuilder rows;
  private double progress;
  private long count;
  private boolean ended;

  DecodingReader(TextFile file, OpenFile open, Records records, RowDecoder decoder, Schema schema) {
    this.file = file;
    this.open = open;
    this.records = records;
    this.decoder = decoder;
    rows = new BatchBuilder(schema);
  }

  @Override
  public @Nullable Batch next() {
    try {
      while (!ended && !rows.isFull()) {
        Cells cells = records.next();
        if (cells == null) {
          ended = true;
        } else {
          decoder.decode(cells, rows);
        }
      }
      count += rows.size();
      progress = ended ? 1 : open.progress();
      open.report("Reading", count);
    } catch (IOException e) {
      throw file.fault(e);
    } catch (TufaException e) {
      throw file.fault(records.line(), e);
    }
    return rows.size() == 0 ? null : rows.build();
  }

  @Override
  public double progress() {
    return progress;
  }

  @Override
  public void close() {
    try {
      open.close();
    } catch (IOException e) {
      throw file.fault(e);
    }
  }
}
