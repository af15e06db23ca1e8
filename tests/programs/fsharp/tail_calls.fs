// Tail calls far deeper than any stack: mutual, through closures, generic, virtual and with wide arguments.
module TailCalls

let depth = 2_000_000

let rec isEven n = if n = 0 then true else isOdd (n - 1)
and isOdd n = if n = 0 then false else isEven (n - 1)

let rec sumThen n (next: int64 -> 'T) = if n = 0 then next 0L else sumThen (n - 1) (fun sum -> next (sum + int64 n))

[<Struct>]
type Wide = { A: int64; B: float; C: string; D: decimal }

let rec narrow n (w: Wide) = if n = 0 then w else spread n w.A w.B w.C w.D 1 2 3 4 5
and spread n a b c d e f g h i =
    if n < 0 then failwithf "%d" n else narrow (n - 1) { A = a + int64 (e + f + g + h + i); B = b + 0.5; C = c; D = d }

[<AbstractClass>]
type Player() =
    abstract Hit<'T> : Player * int * 'T -> 'T

type Opponent() =
    inherit Player()
    override this.Hit(other, n, ball) = if n = 0 then ball else other.Hit(this, n - 1, ball)

type Tree = Leaf | Node of Tree * int * Tree

let rec fold tree next =
    match tree with
    | Leaf -> next 0
    | Node(left, value, right) -> fold left (fun a -> fold right (fun b -> next (a + b + value % 3)))

let rec countDown n = async { if n = 0 then return "done" else return! countDown (n - 1) }
let rec numbers n = seq { if n > 0 then yield n; yield! numbers (n - 1) }

[<EntryPoint>]
let main _ =
    printfn "%b" (isEven depth)
    printfn "%d %s" (sumThen depth id) (sumThen depth string)
    printfn "%A" (narrow depth { A = 0L; B = 0.0; C = "c"; D = 1.5m })
    printfn "%A" (Opponent().Hit(Opponent(), depth, struct (1, "ball", 2.0)), Opponent().Hit(Opponent(), depth, "ball"))
    printfn "%d" (fold (List.fold (fun tree n -> Node(tree, n, Leaf)) Leaf [ 1 .. depth / 4 ]) id)
    printfn "%s" (Async.RunSynchronously(countDown (depth / 10)))
    printfn "%d" (Seq.length (numbers (depth / 10)))
    printfn "%A" (Map [ ("tree", Node(Leaf, 1, Leaf)) ])
    0
