package dev.tufa.server.postgres;

import dev.tufa.server.postgres.wire.PgError;
import java.util.ArrayList;
import java.util.List;

/**
 * What a client takes for a transaction. Each write is stored at once, so this only counts them, to
 * refuse a ROLLBACK that would have to undo one.
 */
final class Transaction {
  private static final int MAX_SAVEPOINTS = 10_000;

  private record Savepoint(String name, long writes) {}

  private final List<Savepoint> savepoints = new ArrayList<>();
  private boolean open;
  private long writes;

  boolean isOpen() {
    return open;
  }

  void begin() {
    writes = open ? writes : 0;
    open = true;
  }

  void noteWrite() {
    writes++;
  }

  /** Gives the number of statements in it that wrote. */
  long end() {
    long count = open ? writes : 0;
    open = false;
    savepoints.clear();
    return count;
  }

  void save(String name) {
    if (!open) {
      throw new PgError("25P01", "A savepoint needs a transaction.");
    } else if (savepoints.size() == MAX_SAVEPOINTS) {
      throw new PgError(
          PgError.LIMIT_EXCEEDED, "A transaction has up to " + MAX_SAVEPOINTS + " savepoints.");
    }
    savepoints.add(new Savepoint(name, writes));
  }

  void release(String name) {
    savepoints.subList(indexOf(name), savepoints.size()).clear();
  }

  void rollBackTo(String name) {
    int index = indexOf(name);
    savepoints.subList(index + 1, savepoints.size()).clear();
    requireNothingToUndo(writes - savepoints.get(index).writes);
  }

  private int indexOf(String name) {
    for (int i = savepoints.size() - 1; i >= 0; i--) {
      if (savepoints.get(i).name.equals(name)) {
        return i;
      }
    }
    throw new PgError("3B001", "There is no savepoint " + name + ".");
  }

  static void requireNothingToUndo(long writes) {
    if (writes > 0) {
      throw new PgError(
          PgError.UNSUPPORTED,
          "ROLLBACK undid nothing: Tufa stores each statement's changes at once, so those of %d statement(s) stay."
              .formatted(writes));
    }
  }
}
