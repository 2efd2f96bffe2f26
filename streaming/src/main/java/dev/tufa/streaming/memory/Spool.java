package dev.tufa.streaming.memory;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Batches in a {@link SpillFile}, which can be read again and again, in the order written. */
public final class Spool implements Iterable<Batch> {
  private final SpillFile file;
  private final Schema schema;
  private final List<SpillFile.Block> blocks = new ArrayList<>();
  private long rows;

  public Spool(SpillFile file, Schema schema) {
    this.file = file;
    this.schema = schema;
  }

  public void add(Batch batch) {
    if (batch.size() > 0) {
      blocks.add(file.write(schema, batch));
      rows += batch.size();
    }
  }

  public Schema schema() {
    return schema;
  }

  public long rows() {
    return rows;
  }

  @Override
  public Iterator<Batch> iterator() {
    return blocks.stream().map(block -> file.read(schema, block)).iterator();
  }
}
