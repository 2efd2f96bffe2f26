package dev.tufa.connectors.notify;

import dev.tufa.testing.servers.Loopback;
import jakarta.mail.MessagingException;
import jakarta.mail.Session;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.subethamail.smtp.MessageHandler;
import org.subethamail.smtp.RejectException;
import org.subethamail.smtp.server.SMTPServer;

/** An SMTP server on loopback that keeps what it takes. */
final class Mailbox implements AutoCloseable {
  final List<Mail> taken = new CopyOnWriteArrayList<>();

  /** Sees each mail before it is taken, and may refuse it. */
  volatile Guard guard = mail -> {};

  private final int port = Loopback.freePort();
  private final SMTPServer server;

  record Mail(List<String> recipients, MimeMessage message, String subject, String text) {}

  interface Guard {
    void check(Mail mail) throws RejectException;
  }

  Mailbox(UnaryOperator<SMTPServer.Builder> setUp) {
    server =
        setUp
            .apply(
                SMTPServer.port(port)
                    .bindAddress(InetAddress.getLoopbackAddress())
                    .hostName("localhost"))
            .messageHandlerFactory(context -> new Envelope())
            .build();
    server.start();
  }

  /** A sink's first options. */
  String options() {
    return "type = 'email', host = '127.0.0.1', port = %d, from = 'Tüfa <tufa@example.invalid>'"
        .formatted(port);
  }

  private final class Envelope implements MessageHandler {
    private final List<String> recipients = new ArrayList<>();

    @Override
    public void from(String sender) {}

    @Override
    public void recipient(String address) throws RejectException {
      if (address.startsWith("nobody")) {
        throw new RejectException(550, "No such user here");
      }
      recipients.add(address);
    }

    @Override
    public String data(InputStream data) throws IOException, RejectException {
      try {
        MimeMessage message = new MimeMessage(Session.getInstance(new Properties()), data);
        Mail mail =
            new Mail(recipients, message, message.getSubject(), (String) message.getContent());
        guard.check(mail);
        taken.add(mail);
        return "Queued";
      } catch (MessagingException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void done() {}
  }

  @Override
  public void close() {
    server.stop();
  }
}
