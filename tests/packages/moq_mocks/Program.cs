// Exercises a checkout service against mocks, whose classes Castle DynamicProxy emits.
using System.Net;
using Moq;
using Moq.Protected;

var stock = new Mock<IRepository<Product>>(MockBehavior.Strict);
stock.Setup(repository => repository.FindAsync(It.IsInRange(1, 5, Moq.Range.Inclusive), It.IsAny<CancellationToken>()))
    .ReturnsAsync((int id, CancellationToken _) => new Product(id, id * 10m));
decimal discount = 0.25m;
var coupons = new Mock<ICoupons>();
coupons.Setup(each => each.TryRedeem("SPRING", out discount)).Returns(true);
var gateway = new Mock<Gateway>("EUR") { CallBase = true };
gateway.Protected().SetupSequence<bool>("Authorise", ItExpr.IsAny<decimal>()).Returns(true).Returns(false).Throws(new TimeoutException("no reply"));
var audit = new Mock<IAudit>();
audit.Setup(each => each.Record(It.IsAny<It.IsAnyType>())).Callback((object entry) => Console.WriteLine($"audit: {entry}"));

var checkout = new Checkout(stock.Object, coupons.Object, gateway.Object, audit.Object);
foreach (var (id, coupon) in new[] { (2, "SPRING"), (3, "NONE"), (4, "NONE"), (9, "NONE") })
{
    try
    {
        Console.WriteLine(await checkout.BuyAsync(id, coupon));
    }
    catch (Exception error) when (error is MockException or TimeoutException)
    {
        Console.WriteLine($"{error.GetType().Name}: {error.Message}");
    }
}

coupons.Raise(each => each.Expired += null, coupons.Object, "SPRING");
stock.Verify(repository => repository.FindAsync(2, default), Times.Once);
try
{
    coupons.Verify(each => each.TryRedeem("WINTER", out discount));
}
catch (MockException error)
{
    Console.WriteLine(error.Message);
}

var settings = Mock.Of<ISettings>(each => each.Retries == 3 && each.Fallback.Retries == 1);
settings.Retries++;
Console.WriteLine($"{settings.Retries} retries, then {settings.Fallback.Retries}");

var handler = new Mock<HttpMessageHandler>();
handler.Protected()
    .Setup<Task<HttpResponseMessage>>("SendAsync", ItExpr.IsAny<HttpRequestMessage>(), ItExpr.IsAny<CancellationToken>())
    .ReturnsAsync(new HttpResponseMessage(HttpStatusCode.OK) { Content = new StringContent("1.08") });
Console.WriteLine(await new HttpClient(handler.Object).GetStringAsync("http://localhost/rates/usd"));

public record Product(int Id, decimal Price);

public interface IRepository<T>
{
    Task<T> FindAsync(int id, CancellationToken token = default);
}

public interface ICoupons
{
    event EventHandler<string> Expired;

    bool TryRedeem(string code, out decimal discount);
}

public interface IAudit
{
    void Record<T>(T entry);
}

public interface ISettings
{
    int Retries { get; set; }
    ISettings Fallback { get; }
}

public abstract class Gateway(string currency)
{
    public virtual string Charge(decimal amount) => $"{amount} {currency} {(Authorise(amount) ? "charged" : "declined")}";

    protected abstract bool Authorise(decimal amount);
}

public class Checkout
{
    readonly IRepository<Product> stock;
    readonly ICoupons coupons;
    readonly Gateway gateway;
    readonly IAudit audit;

    public Checkout(IRepository<Product> stock, ICoupons coupons, Gateway gateway, IAudit audit)
    {
        (this.stock, this.coupons, this.gateway, this.audit) = (stock, coupons, gateway, audit);
        coupons.Expired += (_, code) => audit.Record($"{code} expired");
    }

    public async Task<string> BuyAsync(int id, string coupon)
    {
        var product = await stock.FindAsync(id);
        decimal price = coupons.TryRedeem(coupon, out decimal discount) ? product.Price * (1 - discount) : product.Price;
        audit.Record((product, price));
        return gateway.Charge(price);
    }
}
