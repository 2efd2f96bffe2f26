package dev.tufa.bench.metrics;

import dev.tufa.bench.io.Program;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Requests that are made beforehand, so that each server gets the same bytes.
 *
 * @param rounds in each, every series has one row
 */
record Load(String path, Map<String, String> headers, List<List<byte[]>> rounds, int series) {
  private static final int CONNECTIONS = 4;

  /** A request's place in its round says which connection has it, so a series stays in order. */
  void send(Program server, int fromRound, int toRound)
      throws InterruptedException, ExecutionException {
    List<Callable<Boolean>> senders = new ArrayList<>();
    for (int i = 0; i < CONNECTIONS; i++) {
      int first = i;
      senders.add(() -> sendShare(server, rounds.subList(fromRound, toRound), first));
    }
    ExecutorService threads = Executors.newFixedThreadPool(CONNECTIONS);
    try {
      for (Future<Boolean> sender : threads.invokeAll(senders)) {
        sender.get();
      }
    } finally {
      threads.shutdown();
    }
  }

  private boolean sendShare(Program server, List<List<byte[]>> some, int first) throws IOException {
    for (List<byte[]> round : some) {
      for (int i = first; i < round.size(); i += CONNECTIONS) {
        server.call(path, round.get(i), headers);
      }
    }
    return true;
  }
}
