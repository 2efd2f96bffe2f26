package dev.tufa.server.ingest;

import dev.tufa.adapter.objects.StoredStream;
import dev.tufa.adapter.session.Access;
import dev.tufa.formats.metrics.Receipt;
import dev.tufa.formats.metrics.Samples;
import dev.tufa.server.http.Exchange;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;

/** Stores the samples of remote write and OTLP, in the stream that a request names. */
final class SampleStore {
  private static final String DEFAULT_STREAM = "metrics";
  private static final String OPTIONS =
      "series_key = 'name, labels', deduplicate_by = 'time, name, labels'";

  private final Streams streams;
  private final DeltaTotals totals;

  SampleStore(Streams streams, DeltaTotals totals) {
    this.streams = streams;
    this.totals = totals;
  }

  void store(Exchange exchange, Access user, Samples samples, Receipt receipt) {
    String name = exchange.parameters().getOrDefault("stream", DEFAULT_STREAM);
    if (name.isEmpty()) {
      throw new TufaException(ErrorCode.INVALID_PARAMETER, "The URL's stream= needs a name.");
    } else if (samples.rows().size() == 0) {
      return;
    }
    StoredStream stream = streams.open(user, name, Samples.SCHEMA, OPTIONS);
    requireColumns(name, stream.schema());
    streams.keepOutRepeats(user, stream);
    if (samples.deltas().isEmpty()) {
      streams.write(name, Samples.SCHEMA, samples.rows(), receipt);
    } else {
      totals.add(
          stream, samples, receipt, rows -> streams.write(name, Samples.SCHEMA, rows, receipt));
    }
  }

  private static void requireColumns(String name, Schema present) {
    for (Column needed : Samples.SCHEMA.columns()) {
      int place = present.indexOf(needed.name());
      if (place < 0 || !present.type(place).equals(needed.type())) {
        throw new TufaException(
            ErrorCode.INVALID_QUERY,
            "The stream %s has no column %s of type %s. Name another with ?stream= in the URL."
                .formatted(name, needed.name(), needed.type()));
      }
    }
  }
}
