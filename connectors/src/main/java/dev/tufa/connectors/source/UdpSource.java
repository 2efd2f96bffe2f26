package dev.tufa.connectors.source;

import dev.tufa.connectors.worker.Worker;
import dev.tufa.formats.text.MessageDecoder;
import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.batch.Batch;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Map;

/** Takes datagrams. UDP cannot push back, so a large socket buffer rides out each commit. */
public final class UdpSource implements Source {
  private static final int SOCKET_BUFFER_BYTES = 16 << 20;
  private static final int DATAGRAM_BYTES = 1 << 16;

  private final Endpoint endpoint;
  private final Messages messages;

  public UdpSource(Settings options, Messages messages) {
    endpoint = new Endpoint(options);
    this.messages = messages;
  }

  @Override
  public String address() {
    return endpoint.toString();
  }

  @Override
  public boolean mustOpenAtOnce() {
    return true;
  }

  @Override
  public Receiver open(Intake intake) throws IOException {
    Datagrams datagrams = new Datagrams(intake);
    try {
      datagrams.channel.setOption(StandardSocketOptions.SO_RCVBUF, SOCKET_BUFFER_BYTES);
      endpoint.bind(datagrams.channel);
      datagrams.channel.configureBlocking(false).register(datagrams.selector, SelectionKey.OP_READ);
      return datagrams;
    } catch (IOException | RuntimeException e) {
      datagrams.close();
      throw e;
    }
  }

  private final class Datagrams implements Receiver {
    final DatagramChannel channel = DatagramChannel.open();
    final Selector selector = Selector.open();
    private final ByteBuffer datagram = ByteBuffer.allocate(DATAGRAM_BYTES);
    private final MessageDecoder decoder = messages.newDecoder();
    private final Intake intake;

    Datagrams(Intake intake) throws IOException {
      this.intake = intake;
    }

    @Override
    public void receive() throws IOException {
      selector.select(key -> {}, Worker.POLL_MILLIS);
      messages.stamp(decoder, System.currentTimeMillis());
      for (int taken = 0;
          taken < Batch.PREFERRED_ROWS
              && !intake.rows().isFull()
              && channel.receive(datagram.clear()) != null;
          taken++) {
        messages.decode(decoder, datagram.array(), datagram.position(), intake.rows(), intake);
      }
      intake.commit(Map.of());
    }

    @Override
    public void close() throws IOException {
      selector.close();
      channel.close();
    }
  }
}
