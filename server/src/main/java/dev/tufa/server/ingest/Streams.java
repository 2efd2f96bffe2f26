package dev.tufa.server.ingest;

import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.objects.StoredStream;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Session;
import dev.tufa.formats.metrics.Outcome;
import dev.tufa.formats.metrics.Receipt;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds, makes and widens the streams that agents write to. Thread-safe. */
final class Streams {
  static final String WHOLE_ROWS = "deduplicate_by = '*'";

  /** No request makes a stream once there are so many. */
  private static final int MAX_STREAMS = 1000;

  private static final int MAX_TRIES = 8;

  private final Engine engine;

  Streams(Engine engine) {
    this.engine = engine;
  }

  /** The error as one that may pass, so that the sender tries again. */
  static TufaException passing(TufaException error) {
    return new TufaException(ErrorCode.CONNECTION, String.valueOf(error.getMessage()), error);
  }

  @Nullable StoredStream find(String name) {
    Listing listing = engine.catalog().scope().find(name).orElse(null);
    if (listing == null) {
      return null;
    } else if (listing.object() instanceof StoredStream stream && !stream.relation().plays()) {
      return stream;
    }
    throw new TufaException(
        ErrorCode.INVALID_QUERY, "The " + listing.describe() + " is no stream that takes rows.");
  }

  private void requireRoom() {
    long count =
        engine.catalog().scope().listings().stream()
            .filter(listing -> listing.object() instanceof StoredStream)
            .count();
    if (count >= MAX_STREAMS) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED,
          "No stream is made beyond the first %d. CREATE it, or DROP some.".formatted(MAX_STREAMS));
    }
  }

  /** The stream, which is made if it is absent. */
  StoredStream open(Access user, String name, Schema columns, String options) {
    StoredStream stream = find(name);
    while (stream == null) {
      create(user, name, columns, options);
      stream = find(name);
    }
    return stream;
  }

  private synchronized void create(Access user, String name, Schema columns, String options) {
    if (find(name) == null) {
      requireRoom();
      run(
          user,
          "CREATE STREAM IF NOT EXISTS %s (%s) WITH (%s)"
              .formatted(
                  SqlText.name(name),
                  columns.columns().stream().map(Streams::declaration).collect(joining(", ")),
                  options));
    }
  }

  private static String declaration(Column column) {
    return SqlText.name(column.name()) + " " + column.type();
  }

  /** Gives a stream those of the columns that it lacks. */
  void widen(Access user, String name, Schema columns) {
    if (!missing(name, columns).isEmpty()) {
      synchronized (this) {
        List<Column> more = missing(name, columns);
        if (!more.isEmpty()) {
          alter(
              user,
              name,
              more.stream()
                  .map(column -> "ADD COLUMN IF NOT EXISTS " + declaration(column))
                  .collect(joining(", ")));
        }
      }
    }
  }

  /** A stream that a user declared with no key must not double what an agent sends again. */
  void keepOutRepeats(Access user, StoredStream stream) {
    if (stream.relation().log().uniqueKey().isEmpty()) {
      alter(user, stream.relation().name(), "SET (" + WHOLE_ROWS + ")");
    }
  }

  private void alter(Access user, String name, String change) {
    run(user, "ALTER STREAM " + SqlText.name(name) + " " + change);
  }

  private List<Column> missing(String name, Schema columns) {
    Schema present = require(name).schema();
    return present.equals(columns)
        ? List.of()
        : columns.columns().stream().filter(column -> present.indexOf(column.name()) < 0).toList();
  }

  private StoredStream require(String name) {
    StoredStream stream = find(name);
    if (stream == null) {
      throw changed(name);
    }
    return stream;
  }

  private static TufaException changed(String name) {
    return new TufaException(
        ErrorCode.CONNECTION, "The stream " + name + " has just changed. Try again.");
  }

  private void run(Access user, String sql) {
    try (Session session = engine.session(user)) {
      session.prepare(sql).execute(List.of());
    } catch (TufaException e) {
      throw switch (e.code()) {
        case CANCELLED, STOPPED, FILE, UNKNOWN_OBJECT -> passing(e);
        default -> e;
      };
    }
  }

  /** Stores rows by the names of their columns, also while others change the stream. */
  @SuppressWarnings("ReferenceEquality")
  void write(String name, Schema columns, Batch rows, Receipt receipt) {
    for (int tries = 1; ; tries++) {
      StoredStream stream = require(name);
      try {
        long stored =
            stream.write(List.of(spread(name, columns, rows, stream.schema())), false).count();
        receipt.add(Outcome.STORED, stored);
        receipt.add(Outcome.REPEATED, rows.size() - stored);
        return;
      } catch (TufaException e) {
        if (tries == MAX_TRIES || find(name) == stream) {
          throw e.code() == ErrorCode.INVALID_VALUE ? e : passing(e);
        }
      }
    }
  }

  private static Batch spread(String name, Schema columns, Batch rows, Schema target) {
    if (columns.equals(target)) {
      return rows;
    }
    Vector[] vectors = new Vector[target.size()];
    for (int i = 0; i < columns.size(); i++) {
      int place = target.indexOf(columns.column(i).name());
      if (place < 0 || !target.type(place).equals(columns.type(i))) {
        throw changed(name);
      }
      vectors[place] = rows.column(i);
    }
    for (int i = 0; i < vectors.length; i++) {
      if (vectors[i] == null) {
        vectors[i] = Vector.ofNulls(target.type(i), rows.size());
      }
    }
    return new Batch(vectors, rows.size());
  }
}
