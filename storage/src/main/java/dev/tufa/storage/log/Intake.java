package dev.tufa.storage.log;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.memory.MemoryBudget;
import dev.tufa.streaming.memory.SpillFile;
import dev.tufa.streaming.memory.Spool;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * The batches of one append, gathered on the caller's thread so that other writers do not wait
 * while a file is parsed. What would crowd the heap goes to a temporary file in the data folder.
 */
final class Intake implements Iterable<Batch>, AutoCloseable {
  final Layout layout;
  private final StreamLog log;
  private final List<Batch> held = new ArrayList<>();
  private final SpillFile file;
  private final Spool spilled;

  Intake(StreamLog log, Layout layout) {
    this.layout = layout;
    this.log = log;
    file = new SpillFile(log.logs.storage.folder());
    spilled = new Spool(file, layout.schema());
  }

  void gather(Iterable<Batch> batches) {
    Segmenter sizes = new Segmenter(layout);
    long bytes = 0;
    // A collection is on the heap already, so a file would only add to the work.
    boolean maySpill = log.logs.storage.isDurable() && !(batches instanceof Collection);
    for (Batch rows : batches) {
      bytes += sizes.bytes(rows);
      if (maySpill && bytes > MemoryBudget.INTAKE.bytes() && !held.isEmpty()) {
        spilled.add(rows);
      } else {
        log.logs.requireRoom(bytes, log);
        held.add(rows);
      }
    }
  }

  @Override
  public Iterator<Batch> iterator() {
    return spilled.rows() == 0
        ? held.iterator()
        : Stream.concat(held.stream(), StreamSupport.stream(spilled.spliterator(), false))
            .iterator();
  }

  @Override
  public void close() {
    file.close();
  }
}
